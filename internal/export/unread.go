package export

import "regexp"

const (
	otlpLogs     unreadForm = "OTLP logs, not traces"
	otlpMetrics  unreadForm = "OTLP metrics, not traces"
	archive      unreadForm = "a zip or tar archive, which verify does not read; unpack it first"
	printedSpans unreadForm = "a printout of spans, which verify does not read; export them as OTLP"
	zipkinV1     unreadForm = "Zipkin v1, which verify does not read; use Zipkin's /api/v2"
)

// isArchive is needed because a member may show through, and would be taken for damage.
func isArchive(head []byte) bool {
	const tarMagicAt = 257
	magic := head[min(len(head), tarMagicAt):]
	return hasPrefix(head, "PK\x03\x04") || hasPrefix(magic, "ustar\x00") || hasPrefix(magic, "ustar  \x00")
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
