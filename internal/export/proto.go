package export

// This file follows opentelemetry/proto/trace/v1/trace.proto. Each function
// reads one message, and reports whether it was sound.

const (
	// resourceSpansTag begins the only known field of TracesData.
	resourceSpansTag = 0x0a
	// librarySpansTag is where OTLP kept instrumentation_library_spans while it phased them out.
	librarySpansTag = 1000<<3 | delimited
)

func (s *scratch) protoTraces(data []byte) error {
	f, known := fields{rest: data}, len(data) == 0
	for f.next() {
		if f.tag == resourceSpansTag {
			known = true
			f.require(s.protoResourceSpans(f.data))
		}
	}
	// A batch of nothing but unknown fields is likelier to have a wrong byte, which would hide its spans.
	f.require(known)
	if s.overflowed {
		return errElements
	} else if f.broken {
		return errWire
	}
	return nil
}

func (s *scratch) protoResourceSpans(data []byte) bool {
	// Two passes, since the resource may follow its spans.
	s.beginResource()
	f := fields{rest: data}
	for f.next() {
		if f.tag == 1<<3|delimited {
			f.require(s.protoResource(f.data))
		} else if f.tag == 3<<3|delimited && s.detailed {
			s.resource.SchemaURL = f.data
		}
	}
	if f.broken {
		return false
	}
	s.endResource()
	for f.rest = data; f.next(); {
		if f.tag == 2<<3|delimited || f.tag == librarySpansTag {
			f.require(s.protoScopeSpans(f.data))
		}
	}
	return !f.broken
}

func (s *scratch) protoResource(data []byte) bool {
	f := fields{rest: data}
	for f.next() {
		if f.tag == 1<<3|delimited {
			f.require(s.protoAttribute(f.data, &s.resource.Attributes))
		} else if f.tag == 2<<3|varint && s.detailed {
			s.resource.DroppedAttributes = uint32(f.number)
		}
	}
	return !f.broken
}

func (s *scratch) protoScopeSpans(data []byte) bool {
	if s.detailed && !s.protoScope(data) {
		return false
	}
	f := fields{rest: data}
	for f.next() {
		if f.tag == 2<<3|delimited {
			f.require(s.protoSpan(f.data))
		}
	}
	return !f.broken
}

func (s *scratch) protoSpan(data []byte) bool {
	span := s.layouts.match(data)
	if span != nil {
		span.Resource = &s.resource
	} else if span = s.parseProtoSpan(data); span == nil {
		return false
	} else if len(span.Links) == 0 {
		s.layouts.learn(data)
	}
	s.deliver(span)
	return true
}

// parseProtoSpan returns nil for a span that is not sound.
func (s *scratch) parseProtoSpan(data []byte) *Span {
	span := s.beginSpan()
	f := fields{rest: data}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			span.Trace = f.traceID()
		case 2<<3 | delimited:
			span.ID = f.spanID()
		case 4<<3 | delimited:
			span.Parent = f.spanID()
		case 8<<3 | fixed64:
			span.End = int64(f.number)
		case 9<<3 | delimited:
			a := extend(&span.Attributes)
			f.require(s.hasRoom(len(span.Attributes)) && s.protoKeyValue(f.data, &a.Key, &a.Value, 0))
		case 10<<3 | varint:
			span.DroppedAttributes = uint32(f.number)
		case 13<<3 | delimited:
			f.require(s.hasRoom(len(span.Links)) && protoLink(f.data, extend(&span.Links)))
		}
	}
	if s.detailed && !f.broken {
		f.require(s.protoDetail(data))
	}
	if f.broken {
		return nil
	}
	return span
}

func protoLink(data []byte, link *Ref) bool {
	f := fields{rest: data}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			link.Trace = f.traceID()
		case 2<<3 | delimited:
			link.ID = f.spanID()
		}
	}
	return !f.broken
}

func (s *scratch) protoAttribute(data []byte, list *[]Attribute) bool {
	a := extend(list)
	return s.hasRoom(len(*list)) && s.protoKeyValue(data, &a.Key, &a.Value, 0)
}

func (s *scratch) protoKeyValue(data []byte, key *[]byte, value *Value, depth int) bool {
	f := fields{rest: data}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			*key = f.data
		case 2<<3 | delimited:
			f.require(s.protoValue(f.data, value, depth))
		}
	}
	return !f.broken
}

func (s *scratch) protoValue(data []byte, value *Value, depth int) bool {
	f := fields{rest: data}
	for depth < maxNesting && f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			value.Kind, value.Text = String, f.data
		case 2<<3 | varint:
			value.Kind, value.Number = Bool, int64(min(f.number, 1))
		case 3<<3 | varint:
			value.Kind, value.Number = Int, int64(f.number)
		case 4<<3 | fixed64:
			value.Kind, value.Number = Double, int64(f.number)
		case 5<<3 | delimited:
			f.require(s.protoArray(f.data, value, depth+1))
		case 6<<3 | delimited:
			f.require(s.protoMap(f.data, value, depth+1))
		case 7<<3 | delimited:
			value.Kind, value.Text = Bytes, f.data
		}
	}
	return !f.broken
}

func (s *scratch) protoArray(data []byte, value *Value, depth int) bool {
	n := countElements(data)
	if !s.hasRoom(len(s.items) + n) {
		return false
	}
	value.Kind, value.Items = Array, s.takeItems(n)
	f := fields{rest: data}
	for i := 0; f.next(); {
		if f.tag == 1<<3|delimited {
			f.require(s.protoValue(f.data, &value.Items[i], depth))
			i++
		}
	}
	return !f.broken
}

func (s *scratch) protoMap(data []byte, value *Value, depth int) bool {
	n := 2 * countElements(data)
	if !s.hasRoom(len(s.items) + n) {
		return false
	}
	value.Kind, value.Items = Map, s.takeItems(n)
	f := fields{rest: data}
	for i := 0; f.next(); {
		if f.tag == 1<<3|delimited {
			value.Items[i].Kind = String
			f.require(s.protoKeyValue(f.data, &value.Items[i].Text, &value.Items[i+1], depth))
			i += 2
		}
	}
	return !f.broken
}

func countElements(data []byte) (n int) {
	for f := (fields{rest: data}); f.next(); {
		if f.tag == 1<<3|delimited {
			n++
		}
	}
	return n
}
