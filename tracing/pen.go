package tracing

import (
	"math/rand/v2"
	"sync"
	"time"
)

// pen writes one span at a time: begin, its attributes and links, and end.
type pen struct {
	recorder *Recorder
	// turn is held from begin to end by a Recorder's own pen, and is nil for a Batch's.
	turn   *sync.Mutex
	ids    idSource
	shapes shapes

	// span is the one in hand.
	span Span
	// A journal's spans are encoded into page, and the SDK's is kept in draft. At most one is set.
	page  *page
	draft *draft
}

func (r *Recorder) newPen() *pen {
	return &pen{recorder: r, ids: idSource{state: rand.Uint64()}, shapes: shapes{catalog: r.catalog, all: map[variant]*shape{}}}
}

// instant is the length of a span that has none. Jaeger counts microseconds, and
// warns of a span that does not start before it ends.
const instant = int64(time.Microsecond)

// noParent is the parent of a span that starts a trace.
var noParent = &Span{}

// begin starts a span that ends now. since is when the wait that it ends began, or 0.
// hex is its digest or receipt, if its shape has one.
func (p *pen) begin(v *variant, parent *Span, since int64, hex uint64) {
	if p.turn != nil {
		p.turn.Lock()
	}
	s, now := p.shapes.recent[v.hash()], p.recorder.clock()
	if s == nil || s.op != v.op || s.task != v.task || s.source != v.source || s.partition != v.partition || s.label != v.label {
		s = p.shapes.find(v)
	}
	if since <= 0 || since >= now { // it may be from a clock that is ahead
		since = now - instant
	}
	if p.draft != nil {
		p.draft.begin(s, *parent, since, now, hex)
		return
	}
	if p.span.Trace = parent.Trace; parent.ID == 0 {
		p.span.Trace = p.ids.nextTrace()
	}
	p.span.ID, p.span.End = p.ids.next(), now
	if page := p.page; page != nil {
		if page.shape != s && len(page.seqs) > 0 && page.shape.service != s.service {
			p.commit()
		}
		if b := page.begin(s, &p.span.Trace, p.span.ID, parent.ID, since, now); s.hex != noKey {
			putHex(b[s.hexAt:], hex)
		}
	}
}

func (p *pen) number(k key, n int64) {
	if p.page != nil {
		p.page.data = appendNumber(p.page.data, &keys[k], n)
	} else {
		p.add(attr{key: k, number: n})
	}
}

func (p *pen) text(k key, text string) {
	if p.page != nil {
		p.page.data = appendText(p.page.data, &keys[k], text)
	} else {
		p.add(attr{key: k, text: text})
	}
}

func (p *pen) add(a attr) {
	if p.page != nil {
		p.page.data = appendAttr(p.page.data, &a)
	} else if p.draft != nil {
		p.draft.attrs = appendKeyValue(p.draft.attrs, &a)
	}
}

// link does nothing for the zero Span.
func (p *pen) link(to *Span) {
	switch {
	case to.ID == 0:
	case p.page != nil:
		p.page.data = appendLink(p.page.data, to)
	case p.draft != nil:
		p.draft.link(*to)
	}
}

func (p *pen) end() Span {
	if p.page != nil {
		if p.page.end(); p.turn != nil || len(p.page.data) >= pageSize {
			p.commit()
		}
	} else if p.draft != nil {
		p.span = p.recorder.send(p.draft)
	}
	span := p.span
	if p.turn != nil {
		p.turn.Unlock()
	}
	return span
}

func (p *pen) commit() {
	if p.page != nil && len(p.page.seqs) > 0 {
		p.recorder.journal.add(p.page)
		p.page.reset()
	}
}

// record writes a span that is too rare to have its attributes written one by one.
func (p *pen) record(v variant, parent *Span, since int64, attrs ...attr) Span {
	p.begin(&v, parent, since, 0)
	for _, a := range attrs {
		p.add(a)
	}
	return p.end()
}
