package flat

import (
	"hash/maphash"
	"iter"
	"math/bits"
)

// seed differs from start to start, so no file can be made to collide. No
// position depends on it.
var seed = maphash.MakeSeed()

// Hash returns a hash of key for an Index.
func Hash[K comparable](key K) uint64 { return maphash.Comparable(seed, key) }

// Index is a hash table of positions, whose keys live elsewhere. A slot takes
// four bytes: a position plus one in the low bits, and hash bits in the rest,
// which spare most looks at a wrong key.
type Index struct {
	slots []uint32
	mask  uint32
	// touched keeps the compiler from dropping the loads in Hashes.
	touched uint32
}

// NewIndex returns an Index with room for the positions below n.
func NewIndex(n int) Index {
	size := uint64(1) << bits.Len64(uint64(n)+uint64(n)/4+4)
	return Index{slots: Zeros[uint32](int(size)), mask: uint32(size - 1)}
}

// Add returns the position with this hash that matches. Where none does, it stores and returns position.
func (x *Index) Add(hash uint64, position int32, matches func(int32) bool) int32 {
	tag := uint32(hash>>32) &^ x.mask
	slot := uint32(hash) & x.mask
	for ; x.slots[slot] != 0; slot = (slot + 1) & x.mask {
		if held := x.slots[slot]; held&^x.mask == tag && matches(int32(held&x.mask)-1) {
			return int32(held&x.mask) - 1
		}
	}
	x.slots[slot] = tag | uint32(position+1)
	return position
}

// Hashes yields each position below n with its hash. It loads the slots of a
// batch beforehand, so that their cache misses overlap instead of adding up.
func (x *Index) Hashes(n int32, hashAt func(int32) uint64) iter.Seq2[int32, uint64] {
	return func(yield func(int32, uint64) bool) {
		var buffer [64]uint64
		for first := int32(0); first < n; {
			batch := buffer[:min(int(n-first), len(buffer))]
			for i := range batch {
				batch[i] = hashAt(first + int32(i))
			}
			var touched uint32
			for _, hash := range batch {
				touched |= x.slots[uint32(hash)&x.mask]
			}
			x.touched |= touched
			for _, hash := range batch {
				if !yield(first, hash) {
					return
				}
				first++
			}
		}
	}
}

// smallIndex is the size up to which an Index grows fourfold, to be rebuilt less often.
const smallIndex = 1 << 19

// makeRoom ensures room for more positions, in an Index that holds all below n.
func (x *Index) makeRoom(n, more int32, hashAt func(int32) uint64) {
	if int(n+more) < len(x.slots)/4*3 {
		return
	}
	room := int(n+more) + int(n/2)
	if n < smallIndex {
		room *= 2
	}
	*x = NewIndex(room)
	for i, hash := range x.Hashes(n, hashAt) {
		slot := uint32(hash) & x.mask
		for x.slots[slot] != 0 {
			slot = (slot + 1) & x.mask
		}
		x.slots[slot] = uint32(hash>>32)&^x.mask | uint32(i+1)
	}
}
