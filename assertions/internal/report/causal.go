package report

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
)

// inCausalOrder returns a few spans, each once and after its causes. Clocks
// only order those that neither ancestry nor a process's numbering does.
func (t narrator) inCausalOrder(spans []int32) (ordered []int32) {
	rest := slices.Compact(slices.SortedFunc(slices.Values(spans), func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.End(a), t.End(b)), cmp.Compare(a, b))
	}))
	for len(rest) > 0 {
		// In a broken history every span may wait for another.
		next := max(0, slices.IndexFunc(rest, func(span int32) bool {
			return !slices.ContainsFunc(rest, func(other int32) bool { return other != span && t.precedes(other, span) })
		}))
		ordered = append(ordered, rest[next])
		rest = slices.Delete(rest, next, next+1)
	}
	return ordered
}

func (t narrator) precedes(a, b int32) bool {
	first, second := t.Shape(a), t.Shape(b)
	if first.Process == second.Process {
		return a < b
	}
	if second.Word == evidence.Failed && (first.Op == evidence.Fail || first.Op == evidence.Drop) {
		return true
	}
	for above := t.Parent(b); above != none; above = t.Parent(above) {
		if above == a || t.Before(a, above) {
			return true
		}
	}
	return false
}
