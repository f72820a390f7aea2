package components

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lineFile reads a text file's lines by number, forwards only.
type lineFile struct {
	io.Closer
	path    string
	scanner *bufio.Scanner
	number  int // of the line that the scanner holds
}

// openLineFile refuses pipes and devices: they cannot be read once by each task,
// or again after a crash.
func openLineFile(path string) (*lineFile, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case info.IsDir():
		return nil, fmt.Errorf("%q is a folder, not a file", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%q is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	scanner := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, math.MaxInt)
	return &lineFile{Closer: file, path: path, scanner: scanner}, nil
}

// line returns a line without its ending, or io.EOF. Numbers start at 1, and
// the last one asked for may be asked for again.
func (f *lineFile) line(number int) (string, error) {
	for ; f.number < number; f.number++ {
		if !f.scanner.Scan() && f.scanner.Err() == nil {
			return "", io.EOF
		}
		// Checked after a good Scan too, which hands over a line that an error cut short.
		if err := f.scanner.Err(); err != nil {
			return "", unreadable(f.path, err)
		}
	}
	return f.scanner.Text(), nil
}

func unreadable(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %q: %w", path, err)
}
