package export

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/compress/zstd"
)

// jobSize keeps a job's bytes in the cache of a core, and makes handing it over worthwhile.
const jobSize = 256 << 10

// quickForm is a form whose records can be told apart without reading them.
type quickForm struct {
	// cut returns the size of a job's worth of the next records, or 0 if the very next is none for a job.
	cut func(*reader, *window) int
	// scan reads such records, and reports whether it could.
	scan func(*job) bool
}

var (
	quickJournal = quickForm{(*reader).cutFrames, (*job).scanFrames}
	quickLines   = quickForm{(*reader).cutLines, (*job).scanLines}
)

// hurry has the crew read as far as it can. What a job cannot read goes back into
// the window, so the general reader alone says what is torn or damaged.
func (r *reader) hurry(in *window, form quickForm) {
	// What the window has read ahead is copied for each job, so it must be little.
	if r.crew == nil || in.offset < r.file.unhurriedUntil || len(in.ahead) > 8*jobSize {
		return
	}
	r.loose.Commit()
	start, own := in.offset, in.buffer
	unread, unpacked := r.crew.run(func(j *job) bool {
		in.moveTo(j.buffer)
		size := form.cut(r, in)
		j.data, j.buffer = in.ahead[:size], in.buffer
		in.skip(size)
		return size > 0
	}, form.scan)
	in.moveTo(own)
	// Where many documents share one endless line, it is then not searched for each.
	r.file.unhurriedUntil = in.offset + int64(len(in.ahead))/2
	if r.file.unpacked += unpacked; len(unread) > 0 {
		r.file.unhurriedUntil = in.offset
		in.unread(unread)
	}
	if in.offset > start {
		r.file.hasTraces, r.file.empties = true, 0
	}
}

// cutFrames takes a journal's records while they are protobuf, or may unpack to it.
func (r *reader) cutFrames(in *window) (size int) {
	// Within a layer, only the general reader can tell how far the file has expanded.
	outermost := in == &r.windows[0]
	for size < jobSize {
		prefix := in.peekSparingly(size + lengthSize + 1)[size:]
		if len(prefix) <= lengthSize || prefix[lengthSize] != resourceSpansTag && (prefix[lengthSize] != zstdMagic[0] || !outermost) {
			break
		}
		length := binary.BigEndian.Uint32(prefix)
		end := size + lengthSize + int(length)
		if length == 0 || length > wholeDocument || len(in.peekSparingly(end)) < end || !mayFollowFrame(in.peekSparingly(end + lengthSize + 1)[end:]) {
			break
		}
		size = end
	}
	return size
}

func (j *job) scanFrames() bool {
	for rest := j.data; len(rest) > 0; {
		end := lengthSize + int(binary.BigEndian.Uint32(rest))
		if !j.scanFrame(rest[lengthSize:end]) {
			return false
		}
		rest = rest[end:]
	}
	return true
}

// scanFrame refuses a frame that could bring the file nearer to its limit of expansion.
func (j *job) scanFrame(record []byte) bool {
	if !hasPrefix(record, zstdMagic) {
		return j.protoTraces(record) == nil
	}
	var err error
	if j.frames == nil {
		if j.frames, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(wholeDocument)); err != nil {
			return false
		}
	}
	j.frame, err = j.frames.DecodeAll(record, j.frame[:0])
	before := j.visited
	if err != nil || len(j.frame) > maxExpansion*len(record) || j.unpacked > 2*wholeDocument || j.protoTraces(j.frame) != nil {
		return false
	}
	j.unpacked += charge(len(j.frame), j.visited-before)
	return true
}

// cutLines guesses that a line of OTLP JSON is a document. If it is not, its job fails.
func (*reader) cutLines(in *window) (size int) {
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
