package flat

// Filter has all the hashes that were added, and about one in a hundred others.
type Filter []uint64

// NewFilter has room for n hashes.
func NewFilter(n int) Filter {
	size := 1
	for size < n/3 {
		size *= 2
	}
	return make(Filter, size)
}

func bitsOf(hash uint64) uint64 { return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) }

// Add takes a hash whose bits are all alike.
func (f Filter) Add(hash uint64) { f[hash>>18&uint64(len(f)-1)] |= bitsOf(hash) }

// Has is false only for a hash that was not added.
func (f Filter) Has(hash uint64) bool { return ^f[hash>>18&uint64(len(f)-1)]&bitsOf(hash) == 0 }
