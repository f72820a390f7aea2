package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

const (
	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// pzstdMagic begins a frame of metadata, which parallel compressors write first.
	pzstdMagic = "\x50\x2a\x4d\x18"
)

// layer is a compression or a text encoding, around any form or another layer.
type layer struct {
	name string
	open func(io.Reader) (io.Reader, error)
}

var (
	gzipLayer = layer{"gzip", func(packed io.Reader) (io.Reader, error) { return gzip.NewReader(packed) }}
	zstdLayer = layer{"zstd", func(packed io.Reader) (io.Reader, error) { return newZstd(packed) }}
)

// newZstd returns a decoder that starts no goroutine, and so needs no closing.
func newZstd(packed io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxRecord))
}

func utf16Layer(order unicode.Endianness) *layer {
	return &layer{"UTF-16", func(text io.Reader) (io.Reader, error) {
		return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(text), nil
	}}
}

func hasPrefix(data []byte, prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }

func layerOf(head []byte) *layer {
	beginsJSON := func(c byte) bool { return strings.IndexByte("{[ \t\r\n", c) >= 0 }
	unmarked := len(head) >= 4 && !beginsFrame(head)
	switch {
	case hasPrefix(head, gzipMagic):
		return &gzipLayer
	case hasPrefix(head, zstdMagic), hasPrefix(head, pzstdMagic):
		return &zstdLayer
	case hasPrefix(head, "\xff\xfe"), unmarked && beginsJSON(head[0]) && head[1] == 0 && head[2] >= '\t' && head[3] == 0:
		return utf16Layer(unicode.LittleEndian)
	case hasPrefix(head, "\xfe\xff"), unmarked && head[0] == 0 && beginsJSON(head[1]) && head[2] == 0 && head[3] >= '\t':
		return utf16Layer(unicode.BigEndian)
	}
	return nil
}

// unwrap reads source, which lies within depth layers.
func (r *reader) unwrap(depth int, source io.Reader) error {
	in := &r.windows[depth]
	if !r.file.ends {
		source = limitPadding(source)
	}
	r.file.layers[depth].source = source
	in.reset(&r.file.layers[depth])
	head := in.peek(headSize)
	var err error
	if wrapping := layerOf(head); wrapping == nil {
		err = r.readForm(in, head)
	} else if depth == maxLayers {
		return errLayers
	} else {
		err = r.unpack(depth, wrapping)
	}
	// A source that failed explains whatever then seemed wrong with its content.
	if failure := in.failure(); failure != nil {
		return failure
	}
	return err
}

// limitPadding is for every layer, since endless zeros may unpack within the limit of expansion.
func limitPadding(source io.Reader) io.Reader {
	var size, blanks int64
	return readerFunc(func(p []byte) (int, error) {
		n, err := source.Read(p)
		if size, blanks = size+int64(n), blanks+int64(n); len(bytes.TrimLeft(p[:n], blank)) > 0 {
			blanks = 0
		} else if blanks > maxPadding {
			return 0, fmt.Errorf("from about byte offset %d %w", size-blanks, errPadding)
		}
		return n, err
	})
}

func (r *reader) unpack(depth int, wrapping *layer) error {
	packed, inner := &r.windows[depth], &r.windows[depth+1]
	// The buffer may be a job's, which is large and belongs with the records.
	packed.unread(nil)
	swap := func() { packed.buffer, inner.buffer = inner.buffer, packed.buffer }
	swap()
	defer swap()
	content, failure := wrapping.open(packed)
	err := r.unwrap(depth+1, readerFunc(func(p []byte) (n int, err error) {
		if failure == nil {
			n, failure = content.Read(p)
		}
		switch {
		case r.expand(int64(n)) != nil:
			return 0, errExpansion
		case failure == nil:
			return n, nil
		case failure == io.EOF, errors.Is(failure, io.ErrUnexpectedEOF):
			return n, io.EOF
		}
		return n, fmt.Errorf("damaged before byte offset %d: %w", packed.offset, failure)
	}))
	if errors.Is(failure, io.ErrUnexpectedEOF) && (err == nil || errors.Is(err, errEmpty)) {
		err = torn{inner.offset}
	}
	if is[damage](err) || is[torn](err) {
		return fmt.Errorf("within its %s: %w", wrapping.name, err)
	}
	return err
}

// expand counts n unpacked bytes against the file's own size.
func (r *reader) expand(n int64) error {
	if r.file.unpacked += n; r.file.unpacked > freeExpansion+maxExpansion*r.file.size {
		return errExpansion
	}
	return nil
}

// unpackFrame decompresses a record of the file exporter, which is one zstd frame.
func (r *reader) unpackFrame(record []byte) (content []byte, err error) {
	if r.frames == nil {
		if r.frames, err = newZstd(nil); err != nil {
			return nil, err
		}
	}
	r.frame, err = r.frames.DecodeAll(record, r.frame[:0])
	if err != nil {
		// How the library words a fault depends on its buffers, and so on which records the crew took.
		if r.frames, err = newZstd(nil); err == nil {
			r.frame, err = r.frames.DecodeAll(record, nil)
		}
	}
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, errRecordSize
	} else if err != nil {
		return nil, fmt.Errorf("zstd: %w", err)
	}
	return r.frame, nil
}

// charge is what an unpacked record counts against the limit of expansion.
func charge(size int, spans int64) int64 {
	if spans == 0 {
		return int64(size)
	}
	return min(int64(size), spans*spanCharge)
}
