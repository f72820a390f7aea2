package export

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestATornFrameMayHoldZstdsMagicByChance(t *testing.T) {
	content := make([]byte, 4000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	copy(content[1000:], "\x99abc"+zstdMagic)
	encoder, _ := zstd.NewWriter(nil)
	frame := encoder.EncodeAll(content, nil)
	journal := append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame[:3000]...)
	if notes, err := Read([]string{"-"}, bytes.NewReader(journal), func(*Span) {}); err != nil && strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %q, %v", notes, err)
	}
}
