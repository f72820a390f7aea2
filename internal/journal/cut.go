package journal

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Tip returns where a journal ends for now.
func Tip(path string) (tip Position, err error) {
	stamps, err := rotatedAfter(path, 0)
	if err != nil {
		return tip, err
	}
	if len(stamps) > 0 {
		tip.After = stamps[len(stamps)-1]
	}
	r, err := openAfter(path, tip.After)
	if errors.Is(err, fs.ErrNotExist) && tip.After > 0 {
		return tip, nil // the writer is between two files
	} else if err != nil {
		return tip, err
	}
	defer r.Close()
	tip.Offset, err = r.file.Seek(0, io.SeekEnd)
	return tip, err
}

// Cut makes a closed journal what it was at an earlier [Tip], to simulate a crash.
func Cut(path string, tip Position) error {
	names, err := filesAfter(path, tip.After)
	if err != nil {
		return err
	}
	for _, later := range names[1:] {
		if err := os.Remove(later); err != nil {
			return err
		}
	}
	if err := os.Rename(names[0], path); err != nil {
		return err
	}
	return os.Truncate(path, tip.Offset)
}
