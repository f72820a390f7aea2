package export

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/zstd"
	"github.com/valyala/fastjson"

	"github.com/stormproof/stormproof/internal/plain"
)

// Read calls visit for each span under paths. A path is a file, a folder to
// search through, or "-" for stdin. The notes tell of what was skipped but may
// have held spans.
func Read(paths []string, stdin io.Reader, visit func(*Span)) (notes []string, err error) {
	return newReader(visit).paths(paths, stdin)
}

// ReadDetailed is a slower Read that also fills in each span's Detail. It stops
// at visit's first error, and returns that.
func ReadDetailed(paths []string, stdin io.Reader, visit func(*Span) error) (notes []string, err error) {
	r := newReader(nil)
	r.detailed = true
	r.visit = func(span *Span) {
		if r.halt == nil {
			r.halt = visit(span)
		}
	}
	return r.paths(paths, stdin)
}

type reader struct {
	*scratch
	*tools
	// windows has the file's bytes, and then what each layer unpacks them to.
	windows [1 + maxLayers]window
	halt    error
	file    fileState
	// lane, if set, takes spans and records in jobs, and blank files in place of an error.
	lane      *lane
	bytesRead int64
}

// tools are the large things that a record needs only while it is decoded.
type tools struct {
	parser  fastjson.Parser
	decoder jsonDecoder
	lines   lineScanner
	// frames unpacks the records that are compressed one by one, into frame. For
	// jobs smallFrames does, so that several workers never hold a huge one each.
	frames, smallFrames *zstd.Decoder
	frame               []byte
}

func newReader(visit func(*Span)) *reader {
	return &reader{scratch: &scratch{visit: visit}, tools: &tools{}}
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
	tears    []int64
	tornRuns []string
	layers   [1 + maxLayers]zeros
	// unhurriedUntil is the offset up to which no record is cut for a job.
	unhurriedUntil int64
	// otherSignal and passedOver name documents among the file's JSON that hold no spans.
	otherSignal, passedOver unreadForm
}

func (r *reader) paths(paths []string, stdin io.Reader) (notes []string, err error) {
	files, err := listFiles(paths, stdin)
	if err == nil {
		err = r.files(files)
	}
	if err != nil {
		return nil, err
	}
	return inputOf(files).Notes, nil
}

func (r *reader) files(files []*file) error {
	for _, f := range files {
		f.Input = Input{}
		switch err := r.open(f); {
		case r.halt != nil:
			return r.halt
		case f.searched && f.mayHoldSpans(err):
			f.note("passed over: %v", err)
		case f.searched && (errors.Is(err, errEmpty) || errors.Is(err, errNotTraces) || errors.Is(err, fs.ErrNotExist)):
		case err != nil:
			return named(f.path, err)
		}
	}
	return nil
}

func (r *reader) open(f *file) error {
	if f.stdin != nil {
		return r.stream(f, f.stdin, false)
	}
	source, err := os.Open(f.path)
	if err != nil {
		return err
	}
	info, err := source.Stat()
	if err == nil {
		err = r.stream(f, source, info.Mode().IsRegular())
	}
	return errors.Join(err, source.Close())
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r *reader) stream(f *file, source io.Reader, ends bool) error {
	r.file = fileState{ends: ends}
	err := r.unwrap(0, readerFunc(func(p []byte) (int, error) {
		if r.halt != nil {
			return 0, r.halt
		}
		n, err := source.Read(p)
		r.file.size += int64(n)
		r.bytesRead += int64(n)
		return n, err
	}))
	problem := r.file.blankness(f, err)
	f.TornRuns = r.file.tornRuns
	if tears := r.file.tears; len(tears) > 0 {
		f.note("skipped %s that a writer went on after, at byte offset %s", plain.Count(len(tears), "torn record"), plain.List(tears))
	}
	if is[torn](err) {
		f.note("%v", err)
		err = nil
	}
	if other := cmp.Or(r.file.passedOver, r.file.otherSignal); err == nil && other != "" && !r.file.hasTraces {
		return other
	}
	if r.file.passedOver != "" {
		f.note("passed over a record: %v", r.file.passedOver)
	}
	if r.lane == nil {
		return err
	}
	if r.file.hasTraces {
		f.Files = []string{f.path}
	}
	if problem != "" {
		f.Blanks = []Blank{{f.path, problem, !f.searched || r.file.hasTraces || is[damage](err)}}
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
