package journal

import "google.golang.org/protobuf/encoding/protowire"

// spanPath is the fields from a TracesData to its spans: resource_spans,
// scope_spans, spans.
var spanPath = []protowire.Number{1, 2, 2}

// CountSpans returns the number of spans in an encoded TracesData.
func CountSpans(data []byte) (int, error) {
	count := 0
	err := walk(data, spanPath, func([]byte) { count++ })
	return count, err
}

// walk visits each message that is reached from data through the fields of path.
func walk(data []byte, path []protowire.Number, visit func(message []byte)) error {
	if len(path) == 0 {
		visit(data)
		return nil
	}
	for len(data) > 0 {
		number, typ, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		if number == path[0] && typ == protowire.BytesType {
			if err := walk(contentOf(data), path[1:], visit); err != nil {
				return err
			}
		}
		data = data[size:]
	}
	return nil
}
