package contract

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestArithmeticMatchesBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []uint64{0, 1, Modulus - 1, Modulus, Modulus + 1, math.MaxUint64}
	for range 60 {
		numbers = append(numbers, random.Uint64())
	}
	p := big.NewInt(Modulus)
	for _, a := range numbers {
		for _, b := range numbers {
			x, y := new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)
			sum, product := new(big.Int).Add(x, y), new(big.Int).Mul(x, y)
			if got, want := Add(a, b), sum.Mod(sum, p).Uint64(); got != want {
				t.Fatalf("Add(%d, %d) = %d, want %d", a, b, got, want)
			}
			if got, want := Mul(a, b), product.Mod(product, p).Uint64(); got != want {
				t.Fatalf("Mul(%d, %d) = %d, want %d", a, b, got, want)
			}
		}
	}
}
