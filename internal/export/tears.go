package export

import (
	"bytes"
	"encoding/binary"
	"io"
	"regexp"
	"slices"
)

// A Collector that is killed as it writes leaves a torn record, and appends to that when it starts again.

const exporterOpening = `{"resource`

// skipTornLine skips an exporter's document within which the next one begins.
func (r *reader) skipTornLine(in *window) bool {
	head := in.peek(len(exporterOpening))
	for n := 1; n < len(head) && head[n-1] == exporterOpening[n-1]; n++ {
		if head[n] == '{' && hasPrefix(in.peek(n + len(exporterOpening))[n:], exporterOpening) {
			return r.skipTear(in, n, true)
		}
		head = in.peek(len(exporterOpening))
	}
	if string(head) != exporterOpening {
		return false
	}
	var document brackets
	for searched := 1; ; {
		// No string can hold this, since its quotes would be escaped.
		found := bytes.Index(in.ahead[searched:], []byte(exporterOpening))
		if found < 0 {
			searched = max(searched, len(in.ahead)-len(exporterOpening))
			if document.scan(in.ahead[:searched]) || searched > wholeDocument || !in.more() {
				return false
			}
			continue
		}
		next := searched + found
		if searched = next + 1; !bytes.ContainsAny(in.peek(next + len(exporterOpening) + 1)[next+len(exporterOpening):], "SLM") { // neither spans, logs nor metrics
			continue
		}
		if document.scan(in.ahead[:next]) {
			return false
		}
		isWhole := syntaxError(in.peek(next+wholeDocument)) == errJSONDepth
		return r.skipTear(in, next, !isWhole && syntaxError(bytes.TrimRight(in.ahead[:next], blank)) == io.ErrUnexpectedEOF)
	}
}

// mayFollowFrame reports whether next, the few bytes after a record, look like the beginning of another, or are none.
func mayFollowFrame(next []byte) bool {
	if len(next) <= lengthSize {
		return len(next) == 0
	}
	length := binary.BigEndian.Uint32(next)
	return length > 0 && length <= maxRecord && (next[lengthSize] == resourceSpansTag || next[lengthSize] == zstdMagic[0] || next[lengthSize] == '{')
}

// isWholeBatch reports whether a record's outermost fields end where it does.
func isWholeBatch(record []byte) bool {
	if hasPrefix(record, zstdMagic) || hasPrefix(record, "{") {
		return true
	}
	f := fields{rest: record}
	for f.next() {
	}
	return !f.broken
}

// skipTornFrame skips a record of this length, or with 0 a part of a length, within which a whole record begins.
func (r *reader) skipTornFrame(in *window, length int) bool {
	for at := 1; at < lengthSize+length; at++ {
		head := in.peek(at + lengthSize + len(zstdMagic))[at:]
		if len(head) < lengthSize+len(zstdMagic) {
			return false
		}
		size := int(binary.BigEndian.Uint32(head))
		if size == 0 || size > wholeDocument || head[lengthSize] != resourceSpansTag && !hasPrefix(head[lengthSize:], zstdMagic) {
			continue
		}
		end := at + lengthSize + size
		if ahead := in.peek(end); len(ahead) == end && holdsSpans(ahead[at+lengthSize:]) && r.isTornFrame(ahead[:at]) {
			return r.skipTear(in, at, true)
		}
	}
	return false
}

// holdsSpans tells a record from bytes within one that happen to look like its beginning.
func holdsSpans(record []byte) bool {
	trial := scratch{visit: func(*Span) {}}
	return hasPrefix(record, zstdMagic) || isWholeBatch(record) && trial.protoTraces(record) == nil && trial.visited > 0
}

// isTornFrame is false for a whole batch under a wrong length, which is damage.
func (r *reader) isTornFrame(frame []byte) bool {
	if len(frame) <= lengthSize {
		return len(bytes.TrimLeft(frame, "\x00")) > 0 || len(frame) < lengthSize
	}
	content := frame[lengthSize:]
	return r.isCutShort(content) && (content[0] == zstdMagic[0] || !isWholeBatch(content))
}

// runInTear finds a run's id in JSON, and in protobuf with the key before or after its value.
var runInTear = regexp.MustCompile(`"tuple\.run","value":\{"stringValue":"([\w.-]+)"|(?s:tuple\.run\x12.\x0a.([\w.-]+)[\x00-\x1f])|(?s:\x12.\x0a.([\w.-]+)\x0a\x09tuple\.run)`)

func (r *reader) skipTear(in *window, size int, isTorn bool) bool {
	if isTorn {
		r.file.tears = append(r.file.tears, in.offset)
		r.noteRunsIn(in.ahead[:size])
		in.skip(size)
	}
	return isTorn
}

// noteRunsIn keeps a run that lay wholly in a torn record from vanishing.
func (r *reader) noteRunsIn(record []byte) {
	for _, found := range runInTear.FindAllSubmatch(record, -1) {
		r.file.tornRuns = append(r.file.tornRuns, string(slices.Concat(found[1:]...)))
	}
}
