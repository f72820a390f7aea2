package export

func (s *scratch) protoScope(scopeSpans []byte) bool {
	s.scope = Scope{SchemaURL: firstField(scopeSpans, 3<<3|delimited)}
	s.items = s.items[:s.resourceItems]
	f := fields{rest: firstField(scopeSpans, 1<<3|delimited)}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			s.scope.Name = f.data
		case 2<<3 | delimited:
			s.scope.Version = f.data
		case 3<<3 | delimited:
			f.require(s.protoAttribute(f.data, &s.scope.Attributes))
		case 4<<3 | varint:
			s.scope.DroppedAttributes = uint32(f.number)
		}
	}
	s.endResource()
	return !f.broken
}

func (s *scratch) protoDetail(span []byte) bool {
	detail := &s.detail
	f := fields{rest: span}
	for f.next() {
		switch f.tag {
		case 3<<3 | delimited:
			detail.TraceState = f.data
		case 5<<3 | delimited:
			detail.Name = f.data
		case 6<<3 | varint:
			detail.Kind = uint32(f.number)
		case 7<<3 | fixed64:
			detail.Start = int64(f.number)
		case 11<<3 | delimited:
			f.require(s.hasRoom(len(detail.Events)) && s.protoEvent(f.data, extend(&detail.Events)))
		case 12<<3 | varint:
			detail.DroppedEvents = uint32(f.number)
		case 13<<3 | delimited:
			f.require(s.protoLinkDetail(f.data, extend(&detail.Links)))
		case 14<<3 | varint:
			detail.DroppedLinks = uint32(f.number)
		case 15<<3 | delimited:
			f.require(protoStatus(f.data, detail))
		case 16<<3 | fixed32:
			detail.Flags = uint32(f.number)
		}
	}
	return !f.broken
}

func (s *scratch) protoEvent(data []byte, event *Event) bool {
	f := fields{rest: data}
	for f.next() {
		switch f.tag {
		case 1<<3 | fixed64:
			event.Time = int64(f.number)
		case 2<<3 | delimited:
			event.Name = f.data
		case 3<<3 | delimited:
			f.require(s.protoAttribute(f.data, &event.Attributes))
		case 4<<3 | varint:
			event.DroppedAttributes = uint32(f.number)
		}
	}
	return !f.broken
}

func (s *scratch) protoLinkDetail(data []byte, link *LinkDetail) bool {
	f := fields{rest: data}
	for f.next() {
		switch f.tag {
		case 3<<3 | delimited:
			link.TraceState = f.data
		case 4<<3 | delimited:
			f.require(s.protoAttribute(f.data, &link.Attributes))
		case 5<<3 | varint:
			link.DroppedAttributes = uint32(f.number)
		case 6<<3 | fixed32:
			link.Flags = uint32(f.number)
		}
	}
	return !f.broken
}

func protoStatus(data []byte, detail *Detail) bool {
	f := fields{rest: data}
	for f.next() {
		switch f.tag {
		case 2<<3 | delimited:
			detail.StatusMessage = f.data
		case 3<<3 | varint:
			detail.StatusCode = uint32(f.number)
		}
	}
	return !f.broken
}
