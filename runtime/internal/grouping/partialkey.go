package grouping

import "github.com/stormproof/stormproof/runtime/internal/values"

// partialKey gives each key the two tasks that Storm gives it, and chooses the
// one to which this sender has sent less.
type partialKey struct {
	tasks, fields []int
	sent          []uint64 // by position in tasks
	ticket        *uint64
}

func (g *partialKey) Choose(dst []int, payload []byte, _ int, _ func(int) bool) ([]int, error) {
	generator := newJavaRandom(g.seed(payload))
	first, second := generator.intN(len(g.tasks)), generator.intN(len(g.tasks))
	if second == first {
		second = (first + 1) % len(g.tasks)
	}
	chosen := first
	if pinned := g.ticket != nil && *g.ticket != 0; pinned && *g.ticket%2 == 0 || !pinned && g.sent[second] < g.sent[first] {
		chosen = second
	}
	g.sent[chosen]++
	return append(dst, g.tasks[chosen]), nil
}

// seed is Java's hash of an array that holds each key value's hash as four big-endian bytes.
func (g *partialKey) seed(payload []byte) int32 {
	seed := int32(1)
	for _, field := range g.fields {
		hash := values.JavaHashAt(payload, field)
		for shift := 24; shift >= 0; shift -= 8 {
			seed = 31*seed + int32(int8(hash>>shift))
		}
	}
	return seed
}

// javaRandom is the 48-bit generator that java.util.Random is specified to be.
type javaRandom uint64

const (
	javaMultiplier = 0x5deece66d
	javaMask       = 1<<48 - 1
)

func newJavaRandom(seed int32) javaRandom { return (javaRandom(seed) ^ javaMultiplier) & javaMask }

func (r *javaRandom) next31Bits() int64 {
	*r = (*r*javaMultiplier + 11) & javaMask
	return int64(*r >> 17)
}

func (r *javaRandom) intN(n int) int {
	bound := int64(n)
	if n&(n-1) == 0 {
		return int(r.next31Bits() * bound >> 31)
	}
	// Draws from the last, incomplete run of n numbers would favour low results.
	const draws = 1 << 31
	for {
		if draw := r.next31Bits(); draw < draws-draws%bound {
			return int(draw % bound)
		}
	}
}
