package keyed

import "github.com/stormproof/stormproof/runtime/internal/cargo"

// generation has memos that are only added, and forgotten all at once. Nearly every look is for
// one that is not there, which its small index answers with far fewer cache misses than a map.
type generation struct {
	entries []entry
	// slots is a hash table, at most half full. A slot has a position plus one in its low bits, and hash bits above those.
	slots []uint32
}

type entry struct {
	place
	memo
}

// slot returns where a place is, or would be, and the hash bits that go there.
func (g *generation) slot(at place) (slot *uint32, tag uint32) {
	hash, mask := cargo.Mix(at.message, at.path), uint32(len(g.slots)-1)
	tag = uint32(hash>>32) &^ mask
	for i := uint32(hash) & mask; ; i = (i + 1) & mask {
		if held := g.slots[i]; held == 0 || held&^mask == tag && g.entries[held&mask-1].place == at {
			return &g.slots[i], tag
		}
	}
}

// find returns nil if there is none.
func (g *generation) find(at place) *memo {
	if len(g.entries) == 0 {
		return nil
	}
	if slot, _ := g.slot(at); *slot != 0 {
		return &g.entries[*slot&uint32(len(g.slots)-1)-1].memo
	}
	return nil
}

func (g *generation) put(at place, m memo) {
	if known := g.find(at); known != nil {
		*known = m
		return
	}
	first := len(g.entries)
	if g.entries = append(g.entries, entry{at, m}); 2*len(g.entries) > len(g.slots) {
		first, g.slots = 0, make([]uint32, max(16, 2*len(g.slots)))
	}
	for n := first; n < len(g.entries); n++ {
		slot, tag := g.slot(g.entries[n].place)
		*slot = tag | uint32(n+1)
	}
}

// empty keeps the memory.
func (g *generation) empty() {
	clear(g.entries)
	clear(g.slots)
	g.entries = g.entries[:0]
}
