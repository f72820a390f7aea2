package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Read calls visit for each span under paths. A path is a file, a folder to
// search through, or "-" for stdin. The notes tell of what was skipped but may
// have held spans.
func Read(paths []string, stdin io.Reader, visit func(*Span)) (notes []string, err error) {
	r := &reader{scratch: scratch{visit: visit}, input: bufio.NewReaderSize(nil, headSize)}
	for _, path := range paths {
		if path == "-" {
			err = named("standard input", r.stream("standard input", stdin))
		} else {
			err = r.path(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.notes, nil
}

type reader struct {
	scratch
	input *bufio.Reader
	// record is the batch of spans being read.
	record []byte
	notes  []string
}

// damage is a fault in a file that is not merely a cut-off end.
type damage struct {
	offset int64
	cause  error
}

func (d damage) Error() string {
	return fmt.Sprintf("damaged record at byte offset %d: %v", d.offset, d.cause)
}

// torn is a last record that its writer did not finish.
type torn struct{ offset int64 }

func (t torn) Error() string {
	return fmt.Sprintf("skipped a torn last record at byte offset %d", t.offset)
}

// named puts the file's name before err, in place of the system call's.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (r *reader) path(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return r.folder(path)
	}
	return named(path, r.file(path))
}

func (r *reader) folder(root string) error {
	// The final separator makes WalkDir enter a root that is a symbolic link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return named(path, err)
		}
		// Opening a pipe would block, and a file may be renamed under a live run.
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			return nil
		}
		err = r.file(path)
		if errors.Is(err, errEmpty) || errors.Is(err, errNotTraces) {
			return nil
		}
		if _, ok := errors.AsType[unreadForm](err); ok {
			r.notes = append(r.notes, fmt.Sprintf("%s: passed over: %v", path, err))
			return nil
		}
		return named(path, err)
	})
}

func (r *reader) file(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(r.stream(path, file), file.Close())
}

func (r *reader) stream(name string, source io.Reader) error {
	r.input.Reset(source)
	head, err := r.input.Peek(headSize)
	if err != nil && err != io.EOF {
		return err
	}
	read, err := recognise(head)
	if err != nil {
		return err
	}
	err = read(r)
	if _, ok := errors.AsType[torn](err); ok {
		r.notes = append(r.notes, named(name, err).Error())
		return nil
	}
	return err
}
