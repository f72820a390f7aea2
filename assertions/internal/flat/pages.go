package flat

import "unsafe"

// large is the number of values from which an array is worth huge pages.
const large = 1 << 17

// Make is make, for an array that may be very large.
func Make[T any, N int | int32 | uint64](n N) []T { return makePart[T](int(n), int(n)) }

// makePart makes n values of an array that has whole in all.
func makePart[T any](n, whole int) []T {
	values := make([]T, n)
	if whole >= large {
		preferHugePages(uintptr(unsafe.Pointer(&values[0])), uintptr(n)*unsafe.Sizeof(values[0]))
	}
	return values
}
