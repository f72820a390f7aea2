package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
	"github.com/valyala/fastjson"

	"github.com/stormproof/stormproof/internal/plain"
)

// Read calls visit for each span under paths. A path is a file, a folder to
// search through, or "-" for stdin. The notes tell of what was skipped but may
// have held spans.
func Read(paths []string, stdin io.Reader, visit func(*Span)) (notes []string, err error) {
	r := &reader{scratch: scratch{visit: visit}}
	return r.paths(paths, stdin)
}

// ReadDetailed is a slower Read that also fills in each span's Detail. It stops
// at visit's first error, and returns that.
func ReadDetailed(paths []string, stdin io.Reader, visit func(*Span) error) (notes []string, err error) {
	r := &reader{scratch: scratch{detailed: true}}
	r.visit = func(span *Span) {
		if r.halt == nil {
			r.halt = visit(span)
		}
	}
	return r.paths(paths, stdin)
}

type reader struct {
	scratch
	// windows has the file's bytes, and then what each layer unpacks them to.
	windows [1 + maxLayers]window
	parser  fastjson.Parser
	decoder jsonDecoder
	// frames unpacks the records that are compressed one by one, into frame.
	frames *zstd.Decoder
	frame  []byte
	notes  []string
	halt   error
	file   fileState
	// input, if set, lists the files, and takes the blank ones in place of an error.
	input *Input
	// searching is set within a folder, where a file need not be a trace.
	searching bool
	// progress, if set, hears of bytesRead.
	progress  func(int64)
	bytesRead int64
	// crew, if set, reads the records that it can, and loose takes the spans of the others.
	crew  *crew
	loose Batch
}

// fileState is what the reader knows of the current file.
type fileState struct {
	size, unpacked int64
	ends           bool // it is no pipe or device
	hasTraces      bool
	// empties counts the records since the last span, which was the reader's visitedAt-th.
	empties   int
	visitedAt int64
	// tears are the records that a writer left unfinished, and then went on after.
	tears  []int64
	layers [1 + maxLayers]zeros
	// unhurriedUntil is the offset up to which the general reader goes on alone.
	unhurriedUntil int64
	// otherSignal and passedOver name documents among the file's JSON that hold no spans.
	otherSignal, passedOver unreadForm
}

func (r *reader) paths(paths []string, stdin io.Reader) (notes []string, err error) {
	for _, path := range paths {
		if path == "-" {
			err = named("standard input", r.stream("standard input", stdin, false))
		} else if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = r.folder(path)
		} else {
			err = named(path, r.open(path))
		}
		if err = cmp.Or(r.halt, err); err != nil {
			return nil, err
		}
	}
	return r.notes, nil
}

func (r *reader) folder(root string) error {
	r.searching = true
	defer func() { r.searching = false }()
	// The final separator makes WalkDir enter a root that is a symbolic link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return named(path, err)
		}
		// Opening a pipe would block, and a file may be renamed under a live run.
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
			return nil
		}
		err = r.open(path)
		switch {
		case errors.Is(err, errEmpty), errors.Is(err, errNotTraces), errors.Is(err, fs.ErrNotExist):
			return nil
		case is[unreadForm](err):
			r.notes = append(r.notes, fmt.Sprintf("%s: passed over: %v", path, err))
			return nil
		}
		return named(path, err)
	})
}

func (r *reader) open(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		err = r.stream(path, file, info.Mode().IsRegular())
	}
	return errors.Join(err, file.Close())
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r *reader) stream(name string, source io.Reader, ends bool) error {
	r.file = fileState{ends: ends}
	err := r.unwrap(0, readerFunc(func(p []byte) (int, error) {
		if r.halt != nil {
			return 0, r.halt
		}
		n, err := source.Read(p)
		r.file.size += int64(n)
		if r.bytesRead += int64(n); r.progress != nil {
			r.progress(r.bytesRead)
		}
		return n, err
	}))
	problem := r.file.blankness(name, err)
	if tears := r.file.tears; len(tears) > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%s: skipped %s that a writer went on after, at byte offset %s", name, plain.Count(len(tears), "torn record"), plain.List(tears)))
	}
	if is[torn](err) {
		r.notes, err = append(r.notes, named(name, err).Error()), nil
	}
	if other := cmp.Or(r.file.passedOver, r.file.otherSignal); err == nil && other != "" && !r.file.hasTraces {
		return other
	}
	if r.file.passedOver != "" {
		r.notes = append(r.notes, fmt.Sprintf("%s: passed over a record: %v", name, r.file.passedOver))
	}
	if r.input == nil {
		return err
	}
	if r.file.hasTraces {
		r.input.Files = append(r.input.Files, name)
	}
	if problem != "" {
		r.input.Blanks = append(r.input.Blanks, Blank{name, problem, !r.searching || r.file.hasTraces || is[damage](err)})
		return nil
	}
	return err
}

// countRecord follows each record, and refuses a file that goes on and on without a span.
func (r *reader) countRecord() error {
	if r.file.empties++; r.visited != r.file.visitedAt {
		r.file.empties, r.file.visitedAt = 0, r.visited
	} else if r.file.empties > maxEmpties {
		return errEmpties
	}
	return nil
}
