package acker

// index finds roots by id. A spout counts its ids up, so their low bits serve as
// the hash, and roots that are pending together lie side by side.
type index struct {
	buckets []*Root // a power of two of them
	size    int
}

func (x *index) bucket(id uint64) **Root { return &x.buckets[id&uint64(len(x.buckets)-1)] }

func (x *index) add(root *Root) {
	if x.size++; x.size > len(x.buckets) {
		x.grow()
	}
	x.link(root)
}

func (x *index) link(root *Root) {
	bucket := x.bucket(root.ID)
	root.sameBucket, *bucket = *bucket, root
}

func (x *index) grow() {
	old := x.buckets
	x.buckets = make([]*Root, max(16, 2*len(old)))
	for _, root := range old {
		for root != nil {
			next := root.sameBucket
			x.link(root)
			root = next
		}
	}
}

func (x *index) find(id uint64) *Root {
	if x.size == 0 {
		return nil
	}
	root := *x.bucket(id)
	for root != nil && root.ID != id {
		root = root.sameBucket
	}
	return root
}

// remove takes out a root that is in the index.
func (x *index) remove(root *Root) {
	link := x.bucket(root.ID)
	for *link != root {
		link = &(*link).sameBucket
	}
	*link, root.sameBucket = root.sameBucket, nil
	x.size--
}
