package contract

import "math/bits"

// Modulus is the prime 2^61 - 1. Receipts and weights are sums modulo it.
const Modulus = 1<<61 - 1

// Reduce returns n modulo Modulus.
func Reduce(n uint64) uint64 {
	n = n>>61 + n&Modulus
	if n >= Modulus {
		n -= Modulus
	}
	return n
}

// Add returns a + b modulo Modulus.
func Add(a, b uint64) uint64 {
	return Reduce(Reduce(a) + Reduce(b))
}

// Mul returns a × b modulo Modulus.
func Mul(a, b uint64) uint64 {
	hi, lo := bits.Mul64(Reduce(a), Reduce(b))
	return Add(hi<<3, lo) // 2^64 is 8 modulo Modulus
}
