package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/stormproof/stormproof/internal/plain"
)

// Loss is what became of an attribute on a span's way here.
type Loss uint8

// The losses.
const (
	Removed Loss = iota + 1
	Cut
	// Dropped is a removal that the span counts in droppedAttributesCount.
	Dropped
)

// Want is an attribute that a span does not have in full. That is missing
// evidence, and nobody's violation. The zero Want is none.
type Want struct {
	Loss      Loss
	Attribute string
}

// setAside has the rules skip span i, which leaves a gap.
func (r *Run) setAside(i int32, want Want) {
	if r.wants == nil {
		r.wants = map[Want]int{}
	}
	r.wants[want]++
	r.ops[i] = Skipped
	r.Shape(i).Process.setAside++
}

// Wants lists what the spans that were set aside lack.
func (r *Run) Wants() []Want {
	return slices.SortedFunc(maps.Keys(r.wants), func(a, b Want) int {
		return cmp.Or(cmp.Compare(a.Loss, b.Loss), cmp.Compare(a.Attribute, b.Attribute))
	})
}

func (w Want) sentence(spans int) string {
	format := map[Loss]string{
		Removed: "%s is absent from %s",
		Cut:     "%s seems cut short in %s",
		Dropped: "%s may be among the attributes that a limit dropped from %s",
	}[w.Loss]
	return "The attribute " + fmt.Sprintf(format, w.Attribute, plain.Count(spans, "span")) + ", which had to be set aside."
}

// stump takes from a text what may mark its cut: an ellipsis, or a file's zeros.
func stump(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("...")), []byte("…"))
}

// beginsOneOf reports whether text is the beginning of a word, and not the whole.
func beginsOneOf[T ~string](text []byte, words []T) bool {
	text = stump(text)
	return slices.ContainsFunc(words, func(word T) bool { return len(text) < len(word) && string(word[:len(text)]) == string(text) })
}

// beginsHex reports whether text is the beginning of a digest or a receipt.
func beginsHex(text []byte) bool {
	text = stump(text)
	return len(text) < 16 && len(bytes.Trim(text, "0123456789abcdef")) == 0
}

// beginsJSON reports whether text is JSON that ends too soon.
func beginsJSON(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(stump(text))).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
