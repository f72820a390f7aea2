package export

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
	// visited counts the calls of visit.
	visited int64
	// latest is the greatest End since it was reset.
	latest int64
	// detailed asks for detail and scope to be read.
	detailed bool
	detail   Detail
	scope    Scope
	// overflowed says that a record failed for maxElements, not for damage.
	overflowed bool
	layouts    layouts
}

func (s *scratch) deliver(span *Span) {
	s.visited++
	s.latest = max(s.latest, span.End)
	s.visit(span)
}

func (s *scratch) beginResource() {
	s.resource = Resource{Serial: s.resource.Serial + 1, Attributes: s.resource.Attributes[:0]}
	s.items = s.items[:0]
}

// endResource keeps the items of the resource, and of its scopes so far, from being reused.
func (s *scratch) endResource() {
	s.resourceItems = len(s.items)
}

func (s *scratch) beginSpan() *Span {
	s.items = s.items[:s.resourceItems]
	s.span = Span{Resource: &s.resource, Links: s.span.Links[:0], Attributes: s.span.Attributes[:0]}
	if s.detailed {
		s.detail = Detail{Scope: &s.scope}
		s.span.Detail = &s.detail
	}
	return &s.span
}

// beginLoneSpan begins a span of a form in which each brings its own resource and scope.
func (s *scratch) beginLoneSpan() *Span {
	s.beginResource()
	s.endResource()
	s.scope, s.detail = Scope{}, Detail{}
	return s.beginSpan()
}

// hasRoom reports whether a list of n elements is within the limit.
func (s *scratch) hasRoom(n int) bool {
	if n > maxElements {
		s.overflowed = true
	}
	return n <= maxElements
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
