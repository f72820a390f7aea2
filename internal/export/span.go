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

// maxNesting bounds the depth of arrays and maps. Deeper values read as Empty.
const maxNesting = 32

// scratch is the memory that a reader reuses from span to span.
type scratch struct {
	span     Span
	resource Resource
	items    []Value
	// resourceItems is how many of items belong to the resource.
	resourceItems int
	// digits holds the text of a bare JSON number.
	digits [32]byte
	visit  func(*Span)
}

func (s *scratch) beginResource() {
	s.resource = Resource{Serial: s.resource.Serial + 1, Attributes: s.resource.Attributes[:0]}
	s.items = s.items[:0]
}

func (s *scratch) endResource() {
	s.resourceItems = len(s.items)
}

func (s *scratch) beginSpan() *Span {
	s.items = s.items[:s.resourceItems]
	s.span = Span{Resource: &s.resource, Links: s.span.Links[:0], Attributes: s.span.Attributes[:0]}
	return &s.span
}

// takeItems returns n empty values that stay in place while more are taken.
func (s *scratch) takeItems(n int) []Value {
	used := len(s.items)
	if used+n > cap(s.items) {
		s.items = make([]Value, used, 2*(used+n))
	}
	s.items = s.items[:used+n]
	clear(s.items[used:])
	return s.items[used:]
}

// extend appends a zero element to list, and returns it.
func extend[T any](list *[]T) *T {
	var zero T
	*list = append(*list, zero)
	return &(*list)[len(*list)-1]
}
