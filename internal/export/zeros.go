package export

import (
	"bytes"
	"io"
)

// stretch is how many bytes are sampled at a time. A zeroed sector holds at least one.
const stretch = 256

// zeros watches a source for the NULs that a file system leaves in place of what it lost.
type zeros struct {
	source           io.Reader
	size, head, tail int64
	holed            bool
}

func (z *zeros) Read(p []byte) (int, error) {
	n, err := z.source.Read(p)
	data := p[:n]
	if z.head == z.size {
		z.head += int64(n - len(bytes.TrimLeft(data, "\x00")))
	}
	if kept := len(bytes.TrimRight(data, "\x00")); kept == 0 {
		z.tail += int64(n)
	} else {
		z.tail = int64(n - kept)
	}
	for ; !z.holed && len(data) >= stretch; data = data[stretch:] {
		z.holed = le.Uint64(data) == 0 && bytes.Count(data[:stretch], []byte{0}) == stretch
	}
	z.size += int64(n)
	return n, err
}

// zeros sums up the file's layers.
func (f *fileState) zeros() (all zeros) {
	for _, z := range f.layers {
		all.head, all.tail, all.holed = max(all.head, z.head), max(all.tail, z.tail), all.holed || z.holed
	}
	return all
}
