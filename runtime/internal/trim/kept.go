package trim

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/stormproof/stormproof/assertions/live"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/record"
)

// keptFile has the spans of deleted files that the verifier still holds.
type keptFile struct {
	traces string
	// frames are its own, without their data.
	frames []frame
}

// frame is some spans of one process.
type frame struct {
	process string
	seqs    []int64
	data    []byte
}

func isKept(judged live.Fed, seq int64) bool {
	_, kept := slices.BinarySearch(judged.Kept, seq)
	return kept || seq > judged.Through
}

func sift(process string, data []byte, keep func(seq int64) bool) (f frame, err error) {
	f.process = process
	f.data, err = journal.Sift(data, func(seq int64) bool {
		kept := keep(seq)
		if kept {
			f.seqs = append(f.seqs, seq)
		}
		return kept
	})
	return f, err
}

func (k *keptFile) canShrink(judged map[string]live.Fed) bool {
	return slices.ContainsFunc(k.frames, func(f frame) bool {
		return slices.ContainsFunc(f.seqs, func(seq int64) bool { return !isKept(judged[f.process], seq) })
	})
}

// rewrite drops the spans that are no longer held, and adds those that were saved from the files.
func (k *keptFile) rewrite(judged map[string]live.Fed, files []*file) error {
	path := filepath.Join(k.traces, record.KeptName)
	// Or saving spans from compressed journals could take more room than it frees.
	compressor, err := journal.NewCompressor()
	if err != nil {
		return err
	}
	var frames []frame
	err = record.Replace(path, func(w io.Writer) error {
		add := func(f frame) {
			if f.data != nil {
				_, _ = w.Write(compressor.Compress(slices.Concat(make([]byte, journal.HeaderSize), f.data))) // Replace reports it
				frames = append(frames, frame{process: f.process, seqs: f.seqs})
			}
		}
		if err := k.each(path, func(process string, data []byte) error {
			f, err := sift(process, data, func(seq int64) bool { return isKept(judged[process], seq) })
			add(f)
			return err
		}); err != nil {
			return err
		}
		for _, file := range files {
			for _, f := range file.saved {
				add(f)
			}
		}
		return nil
	})
	if err == nil {
		k.frames = frames
	}
	return err
}

func (k *keptFile) each(path string, visit func(process string, data []byte) error) error {
	if len(k.frames) == 0 {
		return nil
	}
	read := 0
	err := journal.EachFrame(path, func(data []byte) error {
		if read++; read > len(k.frames) {
			return nil
		}
		return visit(k.frames[read-1].process, data)
	})
	if err == nil && read != len(k.frames) {
		return fmt.Errorf("%s is not as it was written", path)
	}
	return err
}
