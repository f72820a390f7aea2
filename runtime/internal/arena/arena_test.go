package arena

import (
	"bytes"
	"testing"
)

func TestSlicesNeverOverlapEvenIfAppendedTo(t *testing.T) {
	var a Arena[byte]
	var all [][]byte
	for i := range 200 {
		taken := a.Take(i%20, 32)
		copy(taken, bytes.Repeat([]byte{byte(i)}, len(taken)))
		all = append(all, taken)
	}
	for i, taken := range all {
		if _ = append(taken, 255); !bytes.Equal(taken, bytes.Repeat([]byte{byte(i)}, i%20)) {
			t.Fatalf("slice %d holds %v", i, taken)
		}
	}
}
