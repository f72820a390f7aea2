package components

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
)

const (
	// longestLine leaves room in a tuple for what travels with its values.
	longestLine = cargo.MaxSize - 1024
	// checkedAhead is how much of a file is read before a run, which a huge one must not hold up.
	checkedAhead = 16 << 20
)

// lineFile reads a text file's lines by number, forwards only.
type lineFile struct {
	io.Closer
	path    string
	scanner *bufio.Scanner
	number  int // of the line that the scanner holds
	// searched is how much of the next line is known to have no ending.
	searched int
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
	f := &lineFile{Closer: file, path: path, scanner: bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))}
	f.scanner.Buffer(nil, longestLine+len("\r\n"))
	f.scanner.Split(f.split)
	return f, nil
}

// checkLineFile returns the first mistake in a file's beginning.
func checkLineFile(path string) error {
	f, err := openLineFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // nothing was written
	for size := 0; size < checkedAhead && err == nil; size += len(f.scanner.Bytes()) + 1 {
		err = f.advance()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// split ends a line at LF, CRLF or CR. It never searches a byte twice.
func (f *lineFile) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := len(data)
	if i := bytes.IndexAny(data[f.searched:], "\r\n"); i >= 0 {
		end = f.searched + i
	}
	switch ending := data[end:min(end+2, len(data))]; {
	case end > longestLine:
		return 0, nil, bufio.ErrTooLong
	case len(data) == 0 || !atEOF && (len(ending) == 0 || string(ending) == "\r"):
		f.searched = end
		return 0, nil, nil
	case string(ending) == "\r\n":
		advance = end + 2
	default:
		advance = min(end+1, len(data))
	}
	f.searched = 0
	return advance, data[:end], nil
}

// line returns a line without its ending, or io.EOF. Numbers start at 1, and
// the last one asked for may be asked for again.
func (f *lineFile) line(number int) (string, error) {
	for f.number < number {
		if err := f.advance(); err != nil {
			return "", err
		}
	}
	return f.scanner.Text(), nil
}

func (f *lineFile) advance() error {
	scanned := f.scanner.Scan()
	// The error counts after a good Scan too, which hands over a line that it cut short.
	switch line, err := f.scanner.Bytes(), f.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d of %q is too long for a tuple; the limit is %d bytes", f.number+1, f.path, longestLine)
	case err != nil:
		return unreadable(f.path, err)
	case !scanned:
		return io.EOF
	case !utf8.Valid(line):
		return fmt.Errorf("line %d of %q is not UTF-8 text; save the file as UTF-8", f.number+1, f.path)
	case bytes.IndexByte(line, 0) >= 0:
		return fmt.Errorf("line %d of %q holds a NUL, as UTF-16 without a byte order mark does; save the file as UTF-8", f.number+1, f.path)
	}
	f.number++
	return nil
}

func unreadable(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %q: %w", path, err)
}
