package tracing

import (
	"errors"
	"fmt"

	"github.com/stormproof/stormproof/internal/suggest"
)

// Storage says how a Recorder keeps its spans on disk, in forms that the
// Collector's file exporter also writes. The zero Storage is one uncompressed file.
type Storage struct {
	// Compress is "zstd", to compress each frame on its own, or "none" or empty.
	Compress string
	// RotateBytes, if above 0, is the most that a file holds, unless it is a single
	// frame. A full spans.otlp is renamed to spans-<UTC time>-size.otlp, and kept.
	RotateBytes int64

	_ struct{}
}

const (
	compressNone = "none"
	compressZstd = "zstd"
)

// OpenJournal is [OpenJournal] with this Storage.
func (s Storage) OpenJournal(path string, p Process, fatal func(error)) (*Recorder, error) {
	return Discard(p).open(path, s, p, fatal, (*Recorder).useJournal)
}

// OpenSDK is [OpenSDK] with this Storage.
func (s Storage) OpenSDK(path string, p Process, fatal func(error)) (*Recorder, error) {
	return Discard(p).open(path, s, p, fatal, (*Recorder).useSDK)
}

// Check returns the error that opening would, for a field with a wrong value.
func (s Storage) Check() error {
	switch {
	case s.Compress != "" && s.Compress != compressNone && s.Compress != compressZstd:
		return errors.New(suggest.Unknown("compression", s.Compress, []string{compressZstd, compressNone}))
	case s.RotateBytes < 0:
		return fmt.Errorf("RotateBytes must not be negative, but is %d", s.RotateBytes)
	}
	return nil
}
