package export

import (
	"bytes"
	"encoding/binary"
	"errors"
	"regexp"

	"google.golang.org/protobuf/encoding/protowire"
)

// headSize is how much of a file decides its form.
const headSize = 64 << 10

const (
	byteOrderMark = "\xef\xbb\xbf"
	// blank is what may stand between JSON values. Log rotation leaves NULs.
	blank = " \t\r\n\x00"
)

var (
	errEmpty     = errors.New("it is empty")
	errNotTraces = errors.New("not a trace file: expected a journal (.otlp) or the Collector's OTLP JSON")
)

// unreadForm is a form that may hold spans, but that has no reader.
type unreadForm string

func (u unreadForm) Error() string {
	return "it is " + string(u) + ", which verify does not read; give it a journal or plain OTLP JSON in UTF-8"
}

var (
	otlpJSON = regexp.MustCompile(`"resource(Spans|_spans|Logs|Metrics)"\s*:`)
	// contractJSON and contractProto find a contract span in a file whose beginning is lost.
	contractJSON  = regexp.MustCompile(`"key"\s*:\s*"tuple\.seq"`)
	contractProto = []byte("\x0a\x09tuple.seq\x12")

	unreadJSON = []struct {
		start *regexp.Regexp
		form  unreadForm
	}{
		{regexp.MustCompile(`^\{\s*"result"\s*:\s*\{\s*"resourceSpans"`), "an answer of Jaeger's v3 API"},
		{regexp.MustCompile(`^\{\s*"data"\s*:\s*\[\s*\{\s*"(traceID|spans|processes)"`), "Jaeger's JSON"},
		{regexp.MustCompile(`^\{\s*"batches"\s*:`), "Tempo's JSON"},
		{regexp.MustCompile(`^\{\s*"Name"\s*:[^{]*"SpanContext"`), "stdouttrace output"},
		{regexp.MustCompile(`^\[\s*\{\s*"resourceSpans"`), "an array of OTLP documents"},
		{regexp.MustCompile(`^\[\s*\{[^{]*"traceId"`), "Zipkin's JSON"},
	}
)

// recognise returns the reader for a file that begins with head.
func recognise(head []byte) (func(*reader) error, error) {
	text := bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), blank)
	if isJournal(head) {
		return (*reader).journal, nil
	}
	if len(text) == 0 {
		if len(head) == headSize {
			return (*reader).jsonStream, nil // padding hides the beginning
		}
		return nil, errEmpty
	}
	if form := recogniseUnread(head, text); form != "" {
		return nil, form
	}
	switch {
	case text[0] == '{' && otlpJSON.Match(text):
		return (*reader).jsonStream, nil
	case text[0] != '<' && contractJSON.Match(text), bytes.Contains(head, contractProto):
		return nil, damage{0, errors.New("the file holds spans, but does not begin as a trace file does")}
	}
	return nil, errNotTraces
}

// isJournal reports whether head begins with a length and a TracesData that fits it.
func isJournal(head []byte) bool {
	for len(head) > lengthSize && binary.BigEndian.Uint32(head) == 0 {
		head = head[lengthSize:]
	}
	if len(head) < lengthSize {
		return false
	}
	length, record := binary.BigEndian.Uint32(head), head[lengthSize:]
	if length == 0 || length > maxJournalRecord {
		return false
	}
	if len(record) == 0 {
		return head[0] == 0
	}
	first, n := protowire.ConsumeVarint(record[1:])
	return record[0] == resourceSpansTag && (n < 0 || first < uint64(length))
}

func recogniseUnread(head, text []byte) unreadForm {
	const zstd = "\x28\xb5\x2f\xfd"
	startsWith := func(at int, magic string) bool {
		return len(head) >= at && bytes.HasPrefix(head[at:], []byte(magic))
	}
	switch {
	case startsWith(0, zstd), startsWith(lengthSize, zstd):
		return "compressed with zstd"
	case startsWith(0, "\x1f\x8b"):
		return "compressed with gzip"
	case startsWith(0, "\xff\xfe"), startsWith(0, "\xfe\xff"), bytes.HasPrefix(text, []byte("{\x00")):
		return "UTF-16 text"
	case head[0] == resourceSpansTag && bytes.Contains(head, contractProto):
		return "OTLP protobuf without a length before it"
	}
	for _, known := range unreadJSON {
		if known.start.Match(text) {
			return known.form
		}
	}
	return ""
}
