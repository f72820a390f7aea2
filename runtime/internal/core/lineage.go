package core

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/ledger"
)

// origin is a source of messages, as keyed state knows it. The slot's lock guards it.
type origin struct {
	source uint64
	// horizon moves only after a commit, so that what a successor sends again is still remembered.
	horizon cargo.Horizon
	givenUp []int64 // rising
}

// loose is the origin of the messages without a partition, in one life of a spout's task.
type loose struct {
	origin
	open ledger.Ledger[struct{}]
	last int64
}

func (c *SpoutCollector) partitionOrigin(p *Partition) origin {
	return origin{source: cargo.PartitionSource(xxhash.Sum64String(c.task.Component()), xxhash.Sum64String(p.log.String()))}
}

// lineageOf returns that of a root, or nil if it cannot reach keyed state. m is nil for a new message.
func (c *SpoutCollector) lineageOf(id string, from Source, m *message) *cargo.Lineage {
	if !c.task.slot.component.FeedsState {
		return nil
	}
	l := &c.lineages.Take(1, 16)[0]
	origin := &c.loose.origin
	if from.Partition == nil && m != nil {
		from = m.from
	}
	switch {
	case from.Partition != nil:
		origin, l.Offset = &from.Partition.origin, from.Offset
	case m != nil:
		l.Offset = m.place
	default:
		l.Offset = c.loose.last + 1
	}
	if from.Partition == nil && c.task.slot.component.UniqueIDs {
		l.ID = max(cargo.Mix(xxhash.Sum64String(c.task.Component()), xxhash.Sum64String(id)), 1)
	}
	// A horizon with many holes goes with few messages, and so costs each one about the same.
	if l.Source = origin.source; len(origin.horizon.Holes) < 2 || rand.IntN(len(origin.horizon.Holes)) == 0 {
		l.Horizon = origin.horizon
	}
	return l
}

// noteGivenUp lets the horizon pass a message that holds its source's position back for good.
func (c *SpoutCollector) noteGivenUp(m *message) {
	c.leftWork = c.leftWork || m.from.Partition == nil
	if c.loose.open.Close(m.place); m.from.Partition != nil && c.task.slot.component.FeedsState {
		o := &m.from.Partition.origin
		if at, found := slices.BinarySearch(o.givenUp, m.from.Offset); !found && len(o.givenUp) < cargo.MostHoles {
			o.givenUp = slices.Insert(o.givenUp, at, m.from.Offset)
		}
	}
}

// horizonAt takes the messages that are not finished, rising, and the number after the last.
func (o *origin) horizonAt(unfinished iter.Seq[int64], next int64) (h cargo.Horizon) {
	for h.Floor = range unfinished {
		if _, givenUp := slices.BinarySearch(o.givenUp, h.Floor); !givenUp {
			return h
		}
		h.Holes = append(h.Holes, h.Floor)
	}
	h.Floor = next
	return h
}

// horizons is called under the slot's lock. What it returns moves them to where they are now.
func (c *SpoutCollector) horizons() (move func()) {
	if !c.task.slot.component.FeedsState {
		return func() {}
	}
	now := map[*origin]cargo.Horizon{&c.loose.origin: c.loose.horizonAt(c.loose.open.Numbers(), c.loose.last+1)}
	for _, p := range c.partitions {
		now[&p.origin] = p.horizonAt(p.unfinished.Numbers(), p.next)
	}
	return func() {
		for o, horizon := range now {
			o.horizon = horizon
		}
	}
}

// nextLineage returns that of the next tuple that is anchored to in, or nil if in has none.
func (c *Collector) nextLineage(in *Tuple) *cargo.Lineage {
	if in.trail == nil || in.trail.lineage == nil {
		return nil
	}
	in.trail.emits++
	return c.descend(in.trail.lineage, in.trail.emits)
}

func (e *emitter) descend(from *cargo.Lineage, turn uint64) *cargo.Lineage {
	l := &e.lineages.Take(1, 16)[0]
	*l = *from
	l.Path = cargo.Mix(l.Path, turn)
	return l
}
