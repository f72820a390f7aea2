// Package journal knows the form of a journal file, which is that of the
// Collector's file exporter with "format: proto": a series of frames,
//
//	| length: 4 bytes, big-endian | OTLP TracesData: length bytes |
//
// With "compression: zstd" each TracesData is one zstd frame, and the length is
// that of the compressed bytes. With "rotation" a journal is a series of such
// files, of which the newest has the journal's own name.
//
// A file only grows. Its last frame may be torn, because it is being written or
// because its writer was killed; readers treat such a frame as not there.
package journal

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// HeaderSize is the size of the length that starts a frame.
const HeaderSize = 4

// Seal fills in the first HeaderSize bytes of a frame.
func Seal(frame []byte) {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-HeaderSize))
}

// Reader reads the whole frames of a file that may still be growing.
type Reader struct {
	file *os.File
	size int64 // when last looked at

	decoder *zstd.Decoder // made for the first compressed frame
	content []byte
}

// Open opens one file of a journal for reading.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &Reader{file: file}, nil
}

// Close closes the file.
func (r *Reader) Close() {
	_ = r.file.Close() // nothing was written, so nothing can be lost
}

// End returns where the frame that starts at offset ends, or offset itself if
// there is no whole frame there.
func (r *Reader) End(offset int64) (int64, error) {
	if ok, err := r.reaches(offset + HeaderSize); !ok {
		return offset, err
	}
	var header [HeaderSize]byte
	if _, err := r.file.ReadAt(header[:], offset); err != nil {
		return offset, err
	}
	end := offset + HeaderSize + int64(binary.BigEndian.Uint32(header[:]))
	if ok, err := r.reaches(end); !ok {
		return offset, err
	}
	return end, nil
}

// Append appends to b the TracesData of the frame from offset to end. Several of
// them in a row are one TracesData, and one OTLP export request.
func (r *Reader) Append(b []byte, offset, end int64) ([]byte, error) {
	size := int(end - offset - HeaderSize)
	b = slices.Grow(b, size)
	if _, err := r.file.ReadAt(b[len(b):len(b)+size], offset+HeaderSize); err != nil {
		return b, err
	}
	return r.decompress(b[:len(b)+size], len(b))
}

// EachFrame visits the TracesData of each whole frame in one file, which is valid during the call.
func EachFrame(path string, visit func(data []byte) error) error {
	r, err := Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	var data []byte
	for offset := int64(0); ; {
		end, err := r.End(offset)
		if err != nil || end == offset {
			return err
		}
		if data, err = r.Append(data[:0], offset, end); err == nil {
			err = visit(data)
		}
		if err != nil {
			return err
		}
		offset = end
	}
}

func (r *Reader) reaches(offset int64) (bool, error) {
	if r.size < offset {
		info, err := r.file.Stat()
		if err != nil {
			return false, err
		}
		r.size = info.Size()
	}
	return r.size >= offset, nil
}
