package tracing

import (
	"encoding/binary"
	"math/bits"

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

// A span begins as a copy of its shape's template, which has these parts at fixed places.
const (
	spanHeaderSize = 3 // nearly every span's length takes two bytes
	traceAt        = spanHeaderSize + 2
	idAt           = traceAt + 16 + 2
	startAt        = idAt + 8 + 1
	endAt          = startAt + 8 + 1
	timesEnd       = endAt + 8
	// parentSize is that of the template's last field, which a span without a parent leaves out.
	parentSize = 2 + 8
	// seqSize is the fixed size of a span's number: a varint may be padded, and 49 bits last for years.
	seqSize = 7
)

// encodeTemplate makes a span field of a ScopeSpans, with zeros for what varies.
func encodeTemplate(s *shape) {
	var zeros [16]byte
	b := appendField(appendField([]byte{tagSpan, 0, 0}, tagTraceID, zeros[:]), tagSpanID, zeros[:8])
	b = append(append(append(append(b, tagStart), zeros[:8]...), tagEnd), zeros[:8]...)
	b = append(appendField(b, tagName, []byte(s.name)), tagKind, byte(s.kind))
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
	if s.hex != noKey {
		b = appendAttr(b, &attr{key: s.hex})
		s.hexAt = len(b) - hexDigits
	}
	b, _ = keys[keySeq].appendHead(b, seqSize)
	s.seqAt, s.template = len(b)-seqSize, appendField(b, tagParentID, zeros[:8])
}

func appendLink(b []byte, to *Span) []byte {
	const size = 33
	b = append(append(b, tagLink, size, tagTraceID, 16), to.Trace[:]...)
	b = binary.BigEndian.AppendUint64(append(b, tagSpanID, 8), to.ID)
	return binary.LittleEndian.AppendUint32(append(b, tagLinkFlags), flagsSampled)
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
