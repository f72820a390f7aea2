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
	scan func(*reader, []byte) bool
}

var (
	quickJournal = quickForm{(*reader).cutFrames, (*reader).scanFrames}
	quickLines   = quickForm{(*reader).cutLines, (*reader).scanLines}
)

// hurry comes before a record, and hands over as many as it can for the crew to decode. What
// a job cannot read goes back into the window, so this reader alone says what is torn or damaged.
func (r *reader) hurry(in *window, form quickForm) error {
	l := r.lane
	if err := r.pause(in); err != nil || l == nil || l.opening {
		return err
	}
	start := in.offset
	for l.unread == nil && in.offset >= r.file.unhurriedUntil {
		size := form.cut(r, in)
		if size == 0 {
			break
		}
		// A job that may be discarded must not hold other spans.
		if r.visited == 0 {
			l.job.data, l.job.scan = in.ahead[:size], form.scan
			in.skip(size)
		}
		if err := l.handOver(in); err != nil {
			return err
		}
	}
	if in.offset > start && l.unread == nil {
		l.job.holds = true
		if err := l.handOver(in); err != nil {
			return err
		}
	}
	if l.unread != nil {
		in.unread(l.unread)
		l.unread, r.file.unhurriedUntil = nil, in.offset+int64(l.refused)
	}
	if in.offset > start {
		r.file.unpacked, l.unpacked = r.file.unpacked+l.unpacked, 0
		r.file.hasTraces, r.file.empties = true, 0
	}
	return nil
}

// cutFrames takes a journal's records while they are protobuf, or may unpack to it.
func (r *reader) cutFrames(in *window) (size int) {
	if !r.file.hasTraces { // until then a record may be of another signal
		return 0
	}
	// Within a layer, only the general reader can tell how far the file has expanded.
	outermost := in == &r.windows[0]
	for in.peek(jobSize); size < jobSize; {
		prefix := in.peek(size + lengthSize + 1)[size:]
		if len(prefix) <= lengthSize || prefix[lengthSize] != resourceSpansTag && (prefix[lengthSize] != zstdMagic[0] || !outermost) {
			break
		}
		length := binary.BigEndian.Uint32(prefix)
		end := size + lengthSize + int(length)
		if length == 0 || length > wholeDocument {
			break
		}
		if ahead := in.peek(end + lengthSize + 1); len(ahead) < end || !mayFollowFrame(ahead[end:]) {
			break
		}
		size = end
	}
	return size
}

func (r *reader) scanFrames(data []byte) bool {
	for len(data) > 0 {
		end := lengthSize + int(binary.BigEndian.Uint32(data))
		if !r.scanFrame(data[lengthSize:end]) {
			return false
		}
		data = data[end:]
	}
	return true
}

// scanFrame refuses a frame that could bring the file nearer to its limit of expansion.
func (r *reader) scanFrame(record []byte) bool {
	if !hasPrefix(record, zstdMagic) {
		return r.protoTraces(record) == nil
	}
	var err error
	if r.smallFrames == nil {
		if r.smallFrames, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(wholeDocument)); err != nil {
			return false
		}
	}
	r.frame, err = r.smallFrames.DecodeAll(record, r.frame[:0])
	before := r.visited
	if err != nil || len(r.frame) > maxExpansion*len(record) || r.file.unpacked > 2*wholeDocument || r.protoTraces(r.frame) != nil {
		return false
	}
	r.file.unpacked += charge(len(r.frame), r.visited-before)
	return true
}

// cutLines guesses that a line of OTLP JSON is a document. If it is not, its job fails.
func (r *reader) cutLines(in *window) (size int) {
	const opening = `{"resourceSpans"`
	if string(in.peek(len(opening))) != opening {
		return 0
	}
	searched := 0
	for size < jobSize && searched < wholeDocument-headSize {
		fresh := in.peek(searched + headSize)[searched:]
		if len(fresh) == 0 {
			break
		}
		if at := bytes.IndexByte(fresh, '\n'); at >= 0 {
			fresh, size = fresh[:at+1], searched+at+1
		}
		searched += len(fresh)
	}
	if size == 0 { // where many documents share one endless line, it is not searched for each
		r.file.unhurriedUntil = in.offset + int64(searched)
	}
	return size
}

func (r *reader) scanLines(data []byte) bool { return r.lines.scan(r.scratch, data) }
