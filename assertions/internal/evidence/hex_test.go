package evidence

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestParseHexAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 4 * 16 * 256 {
		text := fmt.Appendf(nil, "%016x", random.Uint64())
		text[i/256%16] = byte(i)
		want, err := strconv.ParseUint(string(text), 16, 64)
		sound := err == nil && string(text) == strings.ToLower(string(text))
		if got, ok := parseHex(text); ok != sound || ok && got != want {
			t.Fatalf("parseHex(%q) = %x, %v", text, got, ok)
		}
	}
}
