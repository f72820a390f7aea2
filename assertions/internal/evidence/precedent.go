package evidence

import "github.com/stormproof/stormproof/internal/export"

// precedent is how a sound span was decoded, so that another of its pattern
// needs only those attributes read that vary.
type precedent struct {
	source                  *source
	shape                   int32
	size                    int64
	hasParent, timeAdjusted bool
	// All but seq may be nil.
	seq, hex, text, values, offset *export.Value
	// hashed are the attributes that vary and are not kept, and steadyHash is the hash of the others.
	hashed     []*export.Attribute
	steadyHash uint64
}

// setPrecedent follows decode.
func (d *decoder) setPrecedent(in *export.Span, size int64) {
	op := d.draft.op
	if shape := d.source.shapes[d.span.shape]; op < Emit || op > GiveUp && op != Apply && op != Store || shape.Flaw != "" || shape.want.Loss != 0 {
		return
	}
	p, _ := in.Pattern.Memo.(*precedent)
	if p == nil {
		p = &precedent{}
		in.Pattern.Memo = p
	}
	*p = precedent{
		source: d.source, shape: d.span.shape, size: size, hasParent: in.Parent != 0, timeAdjusted: d.timeAdjusted,
		seq: d.value(attrSeq), hex: d.draft.hex, text: d.draft.text, values: d.draft.values, offset: d.draft.offset,
		hashed: p.hashed[:0], steadyHash: d.hashOfRest(),
	}
	for i := range in.Attributes {
		if a := &in.Attributes[i]; varies(a.Key) && d.isInRest(a) {
			p.hashed, p.steadyHash = append(p.hashed, a), p.steadyHash-hashAttribute(a)
		}
	}
}

// follow adds a span to the source's pile, unless it may have a flaw.
func (p *precedent) follow(in *export.Span) bool {
	if p.seq.Number < 1 || p.hasParent != (in.Parent != 0) || p.offset != nil && uint64(p.offset.Number) > highestOffset {
		return false
	}
	var value uint64
	if p.hex != nil {
		var ok bool
		if value, ok = parseHex(p.hex.Text); !ok {
			return false
		}
	}
	pile, text, end, rest := p.source.pile, None, in.End, p.steadyHash
	if p.timeAdjusted || end <= 0 {
		end = NoTime
	}
	if p.text != nil {
		text = pile.addText(p.text.Text)
	}
	if p.values != nil {
		pile.addValues(p.values.Text)
	}
	for _, a := range p.hashed {
		rest += hashAttribute(a)
	}
	pile.spans = append(pile.spans, span{})
	s := &pile.spans[len(pile.spans)-1]
	s.id, s.parentID, s.value, s.end, s.seq = in.ID, in.Parent, value, end, p.seq.Number
	s.text, s.shape, s.trace, s.rest = text, p.shape, pile.addTrace(&in.Trace), uint32(rest)
	if p.offset != nil {
		s.extra = pile.addOffset(p.offset.Number)
	}
	return true
}
