package values

import (
	"bytes"
	"math"
	"testing"
)

func TestKeyHashesAreEqualExactlyWhenKeysAre(t *testing.T) {
	keys := [][]any{{1, 1}, {1.0, 1}, {"1", 1}, {[]byte("1"), 1}, {0.0, 1}, {math.Copysign(0, -1), 1}, {"ab", "c"}, {"a", "bc"}, {nil, nil}}
	for n := range 200_000 { // enough for 32 bits to collide
		keys = append(keys, []any{"user", n})
	}
	seen := map[string]bool{}
	for _, key := range keys {
		hash := AppendKeyHash(nil, encode(t, key...), []int{0, 1}, 7)
		if len(hash) != 17 || hash[0] != '#' || seen[string(hash)] {
			t.Fatalf("%v has the hash %s", key, hash)
		}
		seen[string(hash)] = true
		elsewhere := encode(t, key[1], "no part of the key", key[0])
		if !bytes.Equal(AppendKeyHash([]byte(">"), elsewhere, []int{2, 0}, 7)[1:], hash) || bytes.Equal(AppendKeyHash(nil, elsewhere, []int{2, 0}, 8), hash) {
			t.Fatalf("the hash of %v must depend on the key and the salt alone", key)
		}
	}
}

func BenchmarkKey(b *testing.B) {
	text := make([]byte, 0, 64)
	for _, key := range []string{"nathan", "customer-0012345@example.com"} {
		payload, _ := Append(nil, []any{key, 1})
		b.Run("text of "+key, func(b *testing.B) {
			for b.Loop() {
				AppendKey(text, payload, []int{0})
			}
		})
		b.Run("hash of "+key, func(b *testing.B) {
			for b.Loop() {
				AppendKeyHash(text, payload, []int{0}, 7)
			}
		})
	}
}
