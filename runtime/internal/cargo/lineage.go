package cargo

import (
	"math/bits"
	"slices"
)

// MostHoles bounds a [Horizon]'s.
const MostHoles = 1024

// Lineage names a tuple in a way that a replay repeats. Only tuples on their way to keyed state have one.
type Lineage struct {
	// Source stands for a partition, or else for one life of a spout's task. The message has Offset in it.
	Source uint64
	Offset int64
	// ID stands for the unique id of a message that has no partition, which another life may repeat. It is otherwise 0.
	ID uint64
	// Path stands for the way from the root: each subscription, and which of its input's emits the tuple was.
	Path uint64
	Horizon
}

// Horizon says that all of a source's messages below Floor are finished, but for those in Holes,
// which were given up and may come again. That stays true, so it may arrive late.
type Horizon struct {
	Floor int64
	Holes []int64 // rising
}

// Finished reports whether h says so of a message.
func (h Horizon) Finished(offset int64) bool {
	_, givenUp := slices.BinarySearch(h.Holes, offset)
	return offset < h.Floor && !givenUp
}

// With returns all that either says. One life of a spout may give up what another saw through.
func (h Horizon) With(other Horizon) Horizon {
	if other.Floor > h.Floor {
		h, other = other, h
	}
	return Horizon{h.Floor, slices.DeleteFunc(slices.Clone(h.Holes), other.Finished)}
}

// PartitionSource returns the Source of a spout's partition, from the hashes of their names.
func PartitionSource(spout, partition uint64) uint64 { return Mix(spout, partition) }

// Mix returns a hash of two numbers.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, 0xd6e8feb86659fd93)
	high, low = bits.Mul64((high^low)+b, 0xbf58476d1ce4e5b9)
	return high ^ low
}

// Identity is equal for two attempts at one tuple.
func (l *Lineage) Identity() [3]uint64 {
	if l.ID != 0 {
		return [...]uint64{l.ID, 0, l.Path}
	}
	return [...]uint64{l.Source, uint64(l.Offset), l.Path}
}

// Ticket is a number that is as good as random, and the same in each attempt. It is 0 only for nil.
func (l *Lineage) Ticket() uint64 {
	if l == nil {
		return 0
	}
	identity := l.Identity()
	return max(Mix(Mix(identity[0], identity[1]), identity[2]), 1)
}
