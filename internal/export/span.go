// Package export reads files of OpenTelemetry spans. It tells a file's form by
// its content, and every form yields the same Span.
package export

// Span is one span of an export. It, and all that it points to, is valid only
// until the callback that received it returns.
type Span struct {
	Resource *Resource
	Ref
	// Parent is the id of the parent span in the same trace, or 0.
	Parent uint64
	// End is in nanoseconds since 1970, or 0 if the export gives no time.
	End        int64
	Links      []Ref
	Attributes []Attribute
	// DroppedAttributes counts those that a limit removed on the way.
	DroppedAttributes uint32
	// Detail is nil, except from ReadDetailed.
	Detail *Detail
	// Pattern is nil, except for some spans from ReadBatches.
	Pattern *Pattern
}

// Pattern stands for spans that have no links, and the same attributes in the same
// memory: only the Number or Text of those that [Sink.Varies] names may differ.
type Pattern struct {
	// Memo is for the Batch, to keep what it has worked out. No other Batch sees it.
	Memo any
}

// Ref identifies a span.
type Ref struct {
	Trace [16]byte
	// ID is the span id, read as a big-endian number.
	ID uint64
}

// Resource describes who recorded a group of spans.
type Resource struct {
	// Serial is the same for consecutive spans of one group, and differs
	// between groups, so that a caller can read the attributes once. It is never 0.
	Serial     uint64
	Attributes []Attribute
	// SchemaURL and DroppedAttributes are set only by ReadDetailed.
	SchemaURL         []byte
	DroppedAttributes uint32
}

// Attribute is a key and its value.
type Attribute struct {
	Key []byte
	Value
}

// Kind is the type of a Value.
type Kind uint8

// The kinds of value.
const (
	Empty Kind = iota
	String
	Bool
	Int
	Double
	Array
	Map
	Bytes
)

// Value is an attribute's value.
type Value struct {
	Kind Kind
	// Number holds an Int, a Bool as 0 or 1, or the bits of a Double.
	Number int64
	// Text holds a String or Bytes.
	Text []byte
	// Items holds an Array's elements, or a Map's keys and values in turn.
	Items []Value
}

// Find returns the value of the last attribute with this key, which is Empty if there is none.
func Find(attributes []Attribute, key string) (value Value) {
	for i := range attributes {
		if string(attributes[i].Key) == key {
			value = attributes[i].Value
		}
	}
	return value
}
