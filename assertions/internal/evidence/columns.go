package evidence

import (
	"github.com/stormproof/stormproof/assertions/internal/flat"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
)

// columns holds spans field by field, since a pass over them reads only one or two.
type columns struct {
	id, parentID, value             flat.List[uint64]
	end, seq                        flat.List[int64]
	text, shape, trace, extra, rest flat.List[int32]
}

// pools let each window have the memory of the last.
type pools struct {
	words flat.Pool[uint64]
	longs flat.Pool[int64]
	ints  flat.Pool[int32]
}

func (p *pools) recycle(c *columns, processes []*Process) {
	longs := []*flat.List[int64]{&c.end}
	for _, process := range processes {
		longs = append(longs, &process.seqs)
	}
	p.words.Recycle(&c.id, &c.parentID, &c.value)
	p.longs.Recycle(longs...)
	p.ints.Recycle(&c.text, &c.shape, &c.trace, &c.extra, &c.rest)
}

// add appends the spans at the positions in order.
func (c *columns) add(spans []span, order []int32, p *pools) {
	for len(order) > 0 {
		// The lists are equally long, so each has the same room.
		n := len(order)
		id, parentID, value := p.words.Extend(&c.id, n), p.words.Extend(&c.parentID, n), p.words.Extend(&c.value, n)
		end, seq, rest := p.longs.Extend(&c.end, n), p.longs.Extend(&c.seq, n), p.ints.Extend(&c.rest, n)
		text, shape, trace, extra := p.ints.Extend(&c.text, n), p.ints.Extend(&c.shape, n), p.ints.Extend(&c.trace, n), p.ints.Extend(&c.extra, n)
		for i := range id {
			s := &spans[order[i]]
			id[i], parentID[i], value[i], end[i], seq[i] = s.id, s.parentID, s.value, s.end, s.seq
			text[i], shape[i], trace[i], extra[i], rest[i] = s.text, s.shape, s.trace, s.extra, int32(s.rest)
		}
		order = order[len(id):]
	}
}

func (c *columns) unnumbered(i int32) span {
	return span{
		id: *c.id.At(i), parentID: *c.parentID.At(i), value: *c.value.At(i), end: *c.end.At(i),
		text: *c.text.At(i), shape: *c.shape.At(i), trace: *c.trace.At(i), extra: *c.extra.At(i), rest: uint32(*c.rest.At(i)),
	}
}

// take empties from, but for seq. It appends the spans at the positions in order or, if that is nil, all.
func (c *columns) take(from *columns, order []int32) {
	parallel.Do(
		func() { c.id.Take(&from.id, order) },
		func() { c.parentID.Take(&from.parentID, order) },
		func() { c.value.Take(&from.value, order) },
		func() { c.end.Take(&from.end, order) },
		func() { c.text.Take(&from.text, order) },
		func() { c.shape.Take(&from.shape, order) },
		func() { c.trace.Take(&from.trace, order) },
		func() { c.extra.Take(&from.extra, order) },
		func() { c.rest.Take(&from.rest, order) },
	)
}
