package export

import (
	"bytes"
	"errors"
	"regexp"
)

// headSize is how much of a file decides its form.
const headSize = 64 << 10

const (
	byteOrderMark = "\xef\xbb\xbf"
	// blank is what may stand between JSON values. Log rotation leaves NULs.
	blank = " \t\r\n\x00"
)

var (
	otlpJSON = regexp.MustCompile(`"resource(Spans|_spans|Logs|Metrics)"\s*:`)
	// contractJSON finds a contract span in a file whose beginning is lost.
	contractJSON = regexp.MustCompile(`"[kK]ey"\s*:\s*"tuple\.seq"|"tuple\.seq"\s*:\s*"`)
	// contractProto does so in protobuf, where the Collector writes a value before its key.
	contractProto = regexp.MustCompile(`(?s)\x0a\x09tuple\.seq\x12|\x12[\x02-\x0b]\x18.{1,10}\x0a\x09tuple\.seq`)
	// contractText does so in what a console or debug exporter has printed.
	contractText = regexp.MustCompile(`tuple\.seq["']?: |key: "tuple\.seq"`)
)

// isBinary is true of the control characters that no text has. Escape begins a log's colours.
func isBinary(c rune) bool { return c < '\a' || '\r' < c && c < '\x1b' }

// readForm tells the form of what begins with head, and reads it.
func (r *reader) readForm(in *window, head []byte) error {
	if isArchive(head) {
		return archive
	}
	// Padding may hide the beginning. A length may begin with zeros, so some are kept.
	for len(head) == headSize && len(bytes.TrimLeft(head[:headSize/2], blank)) == 0 {
		in.skip(headSize / 4)
		head = in.peek(headSize)
	}
	if beginsFrame(head[padding(head):]) {
		return r.journal(in)
	}
	if beginsBareProto(head) {
		return r.bareProto(in)
	}
	text := bytes.TrimLeft(head, blank+byteOrderMark)
	if len(text) == 0 {
		return errEmpty
	}
	if text[0] == '<' { // a report may embed anything
		return errNotTraces
	}
	form, isJSON := formOfHead(text), text[0] == '{' || text[0] == '['
	switch {
	case form != nil && form.read == nil:
		return form.unread
	case form != nil, text[0] == '{' && otlpJSON.Match(text), isJSON && contractJSON.Match(text):
		return r.jsonStream(in)
	case contractJSON.Match(text), contractProto.Match(head):
		return damage{in.offset, errors.New("the file holds spans, but does not begin as a trace file does")}
	case len(head) > lengthSize && hasPrefix(head[lengthSize:], zstdMagic):
		return damage{in.offset, errors.New("a compressed record follows a length that cannot be right")}
	case contractText.Match(text):
		return printedSpans
	case bytes.ContainsFunc(text, isBinary):
		return errBinary
	}
	return errNotTraces
}
