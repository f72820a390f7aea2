package tracing

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"go.opentelemetry.io/otel/sdk/resource"
	"google.golang.org/protobuf/encoding/protowire"
)

// Tags of OTLP's protobuf fields: the field's number << 3 | its wire type.
const (
	tagResourceSpans = 1<<3 | 2 // TracesData
	tagResource      = 1<<3 | 2 // ResourceSpans
	tagScopeSpans    = 2<<3 | 2
	tagResourceAttr  = 1<<3 | 2 // Resource
	tagScope         = 1<<3 | 2 // ScopeSpans
	tagSpan          = 2<<3 | 2
	tagScopeName     = 1<<3 | 2 // InstrumentationScope
	tagTraceID       = 1<<3 | 2 // Span and Link
	tagSpanID        = 2<<3 | 2
	tagLinkFlags     = 6<<3 | 5 // Link
	tagParentID      = 4<<3 | 2 // Span
	tagName          = 5<<3 | 2
	tagKind          = 6 << 3
	tagStart         = 7<<3 | 1
	tagEnd           = 8<<3 | 1
	tagAttr          = 9<<3 | 2
	tagLink          = 13<<3 | 2
	tagStatus        = 15<<3 | 2
	tagFlags         = 16<<3 | 5
	tagStatusCode    = 3 << 3   // Status
	tagKey           = 1<<3 | 2 // KeyValue
	tagValue         = 2<<3 | 2
	tagString        = 1<<3 | 2 // AnyValue
	tagInt           = 3 << 3
	tagArray         = 5<<3 | 2
	tagElement       = 1<<3 | 2 // ArrayValue
)

const (
	statusError  = 2
	flagsSampled = 0x101 // and it is known whether the parent is remote
	flagRemote   = 0x200
	hexDigits    = 16
)

// appendSpanHead appends the fields of a Span message up to its own attributes.
func appendSpanHead(b []byte, s *shape, span *Span, parent uint64, start int64) []byte {
	const withoutParent, withParent = 46, 56
	at := len(b)
	b = slices.Grow(b, withParent)[:at+withParent]
	head := (*[withParent]byte)(b[at:])
	head[0], head[1], *(*[16]byte)(head[2:]) = tagTraceID, 16, span.Trace
	head[18], head[19], head[28], head[37], head[46], head[47] = tagSpanID, 8, tagStart, tagEnd, tagParentID, 8
	binary.BigEndian.PutUint64(head[20:], span.ID)
	binary.LittleEndian.PutUint64(head[29:], uint64(start))
	binary.LittleEndian.PutUint64(head[38:], uint64(span.End))
	binary.BigEndian.PutUint64(head[48:], parent)
	if parent == 0 {
		b = b[:at+withoutParent]
	}
	return append(b, s.encoded...)
}

func appendLink(b []byte, to *Span) []byte {
	const size = 33
	b = append(append(b, tagLink, size, tagTraceID, 16), to.Trace[:]...)
	b = binary.BigEndian.AppendUint64(append(b, tagSpanID, 8), to.ID)
	return binary.LittleEndian.AppendUint32(append(b, tagLinkFlags), flagsSampled)
}

// appendNumbered appends a span field of a ScopeSpans, whose fields lack only tuple.seq.
func appendNumbered(b, fields []byte, seq int64) []byte {
	return appendNumber(append(appendHeader(b, tagSpan, numberedSize(len(fields), seq)), fields...), &keys[keySeq], seq)
}

func numberedSize(fields int, seq int64) int { return fields + keys[keySeq].size + varintSize(seq) }

func encodeShape(s *shape) []byte {
	b := append(appendField(nil, tagName, []byte(s.name)), tagKind, byte(s.kind))
	if s.failed {
		b = append(b, tagStatus, 2, tagStatusCode, statusError)
	}
	flags := uint32(flagsSampled)
	if s.remote {
		flags |= flagRemote
	}
	b = binary.LittleEndian.AppendUint32(binary.AppendUvarint(b, tagFlags), flags)
	for i := range s.attrs {
		b = appendAttr(b, &s.attrs[i])
	}
	return b
}

// encodeResource returns the resource field of a ResourceSpans.
func encodeResource(r *resource.Resource) []byte {
	var attrs []byte
	for _, a := range r.Attributes() {
		pair := appendField(nil, tagKey, []byte(a.Key))
		pair = appendField(pair, tagValue, appendField(nil, tagString, []byte(a.Value.AsString())))
		attrs = appendField(attrs, tagResourceAttr, pair)
	}
	return appendField(nil, tagResource, attrs)
}

// encodedScope is the scope field of a ScopeSpans.
var encodedScope = appendField(nil, tagScope, appendField(nil, tagScopeName, []byte(scopeName)))

func appendField(b []byte, tag byte, content []byte) []byte {
	return protowire.AppendBytes(append(b, tag), content)
}

// appendHeader appends the start of a field whose content has the given size.
func appendHeader(b []byte, tag byte, size int) []byte {
	return binary.AppendUvarint(append(b, tag), uint64(size))
}

// fieldSize is the size of such a field, header included.
func fieldSize(content int) int { return 1 + varintSize(int64(content)) + content }

func varintSize(n int64) int { return (9*bits.Len64(uint64(n)) + 64) / 64 }
