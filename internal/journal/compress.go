package journal

import (
	"bytes"
	"fmt"

	"github.com/klauspost/compress/zstd"
)

const (
	// zstdMagic cannot begin a TracesData, so each frame tells its own form.
	zstdMagic = "\x28\xb5\x2f\xfd"
	// window spans a usual frame. A larger one would only take memory.
	window = 512 << 10
	// maxContent keeps a damaged frame from claiming all memory. It is the verifier's limit.
	maxContent = 128 << 20
)

// Compressor compresses each frame on its own, so that a torn one spoils no other.
type Compressor struct {
	encoder *zstd.Encoder
	frame   []byte
}

// NewCompressor returns a Compressor for one goroutine at a time. It needs no closing.
func NewCompressor() (*Compressor, error) {
	// What does not repeat is mostly random ids, so entropy coding would save a
	// twentieth of the bytes for half as much CPU again.
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithNoEntropyCompression(true),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	return &Compressor{encoder: encoder}, err
}

// Compress returns the compressed form of a frame, which is valid until the next call.
func (c *Compressor) Compress(frame []byte) []byte {
	if cap(c.frame) > window {
		c.frame = nil // one huge span must not hold memory for good
	}
	c.frame = c.encoder.EncodeAll(frame[HeaderSize:], append(c.frame[:0], frame[:HeaderSize]...))
	Seal(c.frame)
	return c.frame
}

// decompress replaces a frame's content, which is b from start on, by its TracesData.
func (r *Reader) decompress(b []byte, start int) (_ []byte, err error) {
	if !bytes.HasPrefix(b[start:], []byte(zstdMagic)) {
		return b, nil
	}
	if r.decoder == nil {
		// With these options it starts no goroutine, and so needs no closing.
		if r.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxContent)); err != nil {
			return b[:start], err
		}
	}
	if r.content, err = r.decoder.DecodeAll(b[start:], r.content[:0]); err != nil {
		return b[:start], fmt.Errorf("%s: a compressed frame is damaged: %w", r.file.Name(), err)
	}
	return append(b[:start], r.content...), nil
}
