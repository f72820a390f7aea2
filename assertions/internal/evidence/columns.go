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

// add appends the spans at the positions in order.
func (c *columns) add(spans []span, order []int32) {
	for len(order) > 0 {
		// The lists are equally long, so each has the same room.
		n := len(order)
		id, parentID, value, end, seq := c.id.Extend(n), c.parentID.Extend(n), c.value.Extend(n), c.end.Extend(n), c.seq.Extend(n)
		text, shape, trace, extra, rest := c.text.Extend(n), c.shape.Extend(n), c.trace.Extend(n), c.extra.Extend(n), c.rest.Extend(n)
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
