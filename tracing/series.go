package tracing

// mostInTrace keeps spans that come for days in traces that can be looked at.
const mostInTrace = 1000

// series groups spans that have no cause into few traces, none of them endless.
type series struct {
	head    Span
	inTrace int
}

func (s *series) add(p *pen, v variant, attrs ...attr) {
	if s.inTrace++; s.inTrace > mostInTrace {
		s.head = Span{}
	}
	if span := p.record(v, &s.head, 0, attrs...); s.head.ID == 0 {
		s.head, s.inTrace = span, 1
	}
}
