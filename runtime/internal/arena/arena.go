// Package arena cuts short slices from one allocation.
package arena

// Arena is the unused rest of a chunk. The zero Arena is empty.
type Arena[T any] []T

// Take returns n zero items. Any slice keeps its whole chunk alive, so chunks should be small.
func (a *Arena[T]) Take(n, chunk int) []T {
	if n > len(*a) {
		if n > chunk/4 {
			return make([]T, n)
		}
		*a = make([]T, chunk)
	}
	taken := (*a)[:n:n]
	*a = (*a)[n:]
	return taken
}
