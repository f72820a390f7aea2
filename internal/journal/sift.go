package journal

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/stormproof/stormproof/internal/contract"
)

// Field numbers of a Span, a KeyValue and an AnyValue.
const (
	attributesField = 9
	keyField        = 1
	valueField      = 2
	intField        = 3
)

// Sift returns an encoded TracesData with only the spans that keep wants, or nil if it
// wants none. keep is given each span's tuple.seq, or 0 if that has none.
func Sift(data []byte, keep func(seq int64) bool) ([]byte, error) {
	return sift(data, spanPath, keep)
}

func sift(data []byte, path []protowire.Number, keep func(int64) bool) (out []byte, err error) {
	if len(path) == 0 {
		if keep(seqIn(data)) {
			return data, nil
		}
		return nil, nil
	}
	var others []byte
	for len(data) > 0 {
		number, typ, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if number != path[0] || typ != protowire.BytesType {
			others = append(others, data[:size]...)
		} else if inner, err := sift(contentOf(data), path[1:], keep); err != nil {
			return nil, err
		} else if inner != nil {
			out = protowire.AppendBytes(protowire.AppendTag(out, number, typ), inner)
		}
		data = data[size:]
	}
	if out == nil {
		return nil, nil
	}
	return append(others, out...), nil
}

// contentOf takes data that begins with a whole field of bytes.
func contentOf(data []byte) []byte {
	_, _, tagSize := protowire.ConsumeTag(data)
	content, _ := protowire.ConsumeBytes(data[tagSize:])
	return content
}

// first returns the encoded value of a message's first such field and what follows, or nil.
func first(message []byte, number protowire.Number, typ protowire.Type) []byte {
	for len(message) > 0 {
		n, t, size := protowire.ConsumeTag(message)
		if size < 0 {
			break
		}
		if message = message[size:]; n == number && t == typ {
			return message
		}
		if size = protowire.ConsumeFieldValue(n, t, message); size < 0 {
			break
		}
		message = message[size:]
	}
	return nil
}

// seqIn returns an encoded span's tuple.seq, or 0.
func seqIn(span []byte) int64 {
	for {
		span = first(span, attributesField, protowire.BytesType)
		attribute, size := protowire.ConsumeBytes(span)
		if size < 0 {
			return 0
		}
		if key, _ := protowire.ConsumeBytes(first(attribute, keyField, protowire.BytesType)); string(key) == contract.AttrSeq {
			value, _ := protowire.ConsumeBytes(first(attribute, valueField, protowire.BytesType))
			seq, _ := protowire.ConsumeVarint(first(value, intField, protowire.VarintType))
			return int64(seq)
		}
		span = span[size:]
	}
}
