package export

import (
	"bytes"
	"encoding/binary"
	"io"
)

// Batch gathers some spans, apart from all others. Several batches may be filled
// at once, but they are committed one at a time and in the order of the files.
type Batch interface {
	Add(*Span)
	// Commit makes the spans count, and Discard forgets them. Either empties the Batch.
	Commit()
	Discard()
}

// Sink takes spans by the batch.
type Sink interface {
	NewBatch() Batch
	// Varies tells the attributes whose values differ between spans that are otherwise alike.
	Varies(key []byte) bool
}

const (
	// jobSize keeps a job's bytes in the cache of a core, and makes handing it over worthwhile.
	jobSize = 256 << 10
	// looseSpans is the size of a batch of the spans that no job took.
	looseSpans = 1024
)

// ReadBatches is a Read on every core. Now and then it gives progress, if that
// is not nil, the number of bytes read so far.
func ReadBatches(paths []string, stdin io.Reader, sink Sink, progress func(read int64)) (notes []string, err error) {
	r := &reader{progress: progress, crew: newCrew(sink), loose: sink.NewBatch()}
	r.layouts.varies = sink.Varies
	count := 0
	r.visit = func(span *Span) {
		r.loose.Add(span)
		if count++; count%looseSpans == 0 {
			r.loose.Commit()
		}
	}
	defer r.loose.Commit()
	return r.paths(paths, stdin)
}

// quickForm is a form whose records can be told apart without reading them.
type quickForm struct {
	// cut returns the size of a job's worth of the next records, or 0 if the very next is none for a job.
	cut func(*window) int
	// scan reads such records, and reports whether it could.
	scan func(*job) bool
}

var (
	quickJournal = quickForm{cutFrames, (*job).scanFrames}
	quickLines   = quickForm{cutLines, (*job).scanLines}
)

// hurry has the crew read as far as it can. What a job cannot read goes back into
// the window, so the general reader alone says what is torn or damaged.
func (r *reader) hurry(in *window, form quickForm) {
	if r.crew == nil || in.offset < r.file.unhurriedUntil {
		return
	}
	start := in.offset
	for !r.crew.failed.Load() {
		size := form.cut(in)
		if size == 0 {
			// Many documents may share one endless line, which is then searched only once.
			r.file.unhurriedUntil = in.offset + int64(len(in.ahead))/2
			break
		}
		if in.offset == start {
			r.loose.Commit()
		}
		j := r.crew.idleJob()
		j.scan = form.scan
		j.data, j.buffer = in.take(size, j.buffer)
		r.crew.submit(j)
	}
	if unread := r.crew.finish(); len(unread) > 0 {
		r.file.unhurriedUntil = in.offset
		in.unread(unread)
	}
	r.file.hasTraces = r.file.hasTraces || in.offset > start
}

// cutFrames takes a journal's records while they are plain protobuf.
func cutFrames(in *window) (size int) {
	for size < jobSize {
		prefix := in.peekSparingly(size + lengthSize + 1)[size:]
		if len(prefix) <= lengthSize || prefix[lengthSize] != resourceSpansTag {
			break
		}
		length := binary.BigEndian.Uint32(prefix)
		end := size + lengthSize + int(length)
		if length == 0 || length > wholeDocument || len(in.peekSparingly(end)) < end {
			break
		}
		size = end
	}
	return size
}

func (j *job) scanFrames() bool {
	for rest := j.data; len(rest) > 0; {
		end := lengthSize + int(binary.BigEndian.Uint32(rest))
		if j.protoTraces(rest[lengthSize:end]) != nil {
			return false
		}
		rest = rest[end:]
	}
	return true
}

// cutLines guesses that a line of OTLP JSON is a document. If it is not, its job fails.
func cutLines(in *window) (size int) {
	const opening = `{"resourceSpans"`
	if string(in.peekSparingly(len(opening))) != opening {
		return 0
	}
	for searched := 0; size < jobSize && searched < wholeDocument-headSize; {
		fresh := in.peekSparingly(searched + headSize)[searched:]
		if len(fresh) == 0 {
			break
		}
		if at := bytes.IndexByte(fresh, '\n'); at >= 0 {
			fresh, size = fresh[:at+1], searched+at+1
		}
		searched += len(fresh)
	}
	return size
}

func (j *job) scanLines() bool { return j.lines.scan(&j.scratch, j.data) }
