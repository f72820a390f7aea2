package export

import "regexp"

const (
	utf32Mark = "\xff\xfe\x00\x00"

	notRead     = ", which verify does not read; "
	useOTLP     = notRead + "export the spans as OTLP"
	unpackFirst = notRead + "unpack it first"

	otlpLogs    unreadForm = "OTLP logs, not traces"
	otlpMetrics unreadForm = "OTLP metrics, not traces"
)

var containers = []struct {
	at    int
	magic string
	form  unreadForm
}{
	{0, "PK\x03\x04", "a zip archive" + unpackFirst},
	{257, "ustar\x00", "a tar archive" + unpackFirst},
	{257, "ustar  \x00", "a tar archive" + unpackFirst},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive" + unpackFirst},
	{0, "\xfd7zXZ\x00", "compressed with xz" + unpackFirst},
	{4, "1AY&SY", "compressed with bzip2" + unpackFirst},
	{0, "\x04\x22\x4d\x18", "compressed with lz4" + unpackFirst},
	{0, "\xff\x06\x00\x00sNaPpY", "compressed with Snappy" + unpackFirst},
	{0, "PAR1\x15", "a Parquet file" + useOTLP},
	{0, utf32Mark, "UTF-32 text" + notRead + "save it as UTF-8"},
	{0, "\x00\x00\xfe\xff\x00\x00\x00", "UTF-32 text" + notRead + "save it as UTF-8"},
}

func containerOf(head []byte) unreadForm {
	for _, c := range containers {
		if len(head) > c.at && hasPrefix(head[c.at:], c.magic) {
			return c.form
		}
	}
	return ""
}

var textForms = []struct {
	mark *regexp.Regexp
	form unreadForm
}{
	{regexp.MustCompile(`(?m)^Span #\d+\s+Trace ID\s+:`), "the output of the Collector's debug exporter" + notRead + "use its file exporter"},
	{regexp.MustCompile(`(?m)^\s+traceId: '[0-9a-f]{32}',`), "the output of JavaScript's console exporter" + useOTLP},
	{regexp.MustCompile(`^resource_spans:? \{`), "OTLP in protobuf's text format" + notRead + "export the spans as OTLP JSON"},
	{regexp.MustCompile(`^version https://git-lfs`), "a Git LFS pointer; git lfs pull fetches the file itself"},
}

// unreadText names a text that is in no form that we read.
func unreadText(text []byte) error {
	for _, known := range textForms {
		if known.mark.Match(text) {
			return known.form
		}
	}
	return errNotTraces
}

var metricName = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

// otherProtoSignal tells logs and metrics, which are nested as traces are, by their first item.
func otherProtoSignal(head []byte) unreadForm {
	if contractProto.Match(head[:min(len(head), headSize)]) {
		return ""
	}
	item := firstField(firstField(firstField(head, resourceSpansTag), 2<<3|delimited), 2<<3|delimited)
	var signal unreadForm
	for f := (fields{rest: item}); f.next(); {
		switch f.tag {
		case 1<<3 | fixed64, 11<<3 | fixed64, 2<<3 | varint: // its times and severity
			return otlpLogs
		case 7<<3 | fixed64, 8<<3 | fixed64, 6<<3 | varint: // a span's times and kind
			return ""
		case 1<<3 | delimited:
			if metricName.Match(f.data) {
				signal = otlpMetrics
			}
		}
	}
	return signal
}
