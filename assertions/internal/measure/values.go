package measure

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

const examplesShown = 5

func (j *judge) values() Outcome {
	if slack := j.slack(); slack.fewer+slack.more > 0 {
		return Outcome{Unknown: true, Found: slack.why}
	}
	seen, total := map[string]int{}, 0
	for e := range j.selected() {
		if e.emit == graph.None {
			continue
		}
		if value, found := j.valueOf(e.emit, j.claim.Field); found {
			seen[value]++
			total++
		}
	}
	if total == 0 {
		return Outcome{Found: "there is no such tuple"}
	}
	var missing, surplus examples
	if set := j.claim.Exactly; set != nil {
		left := maps.Clone(seen)
		for value := range set.All() {
			if left[value]--; left[value] < 0 {
				delete(left, value)
				missing.add(value, 1)
			}
		}
		surplus.addAll(left)
	}
	if set := j.claim.Include; set != nil {
		for value := range set.All() {
			if seen[value] == 0 {
				missing.add(value, 1)
			}
		}
	}
	if set := j.claim.Only; set != nil {
		surplus.addAll(outside(seen, set))
	}
	found := fmt.Sprintf("%s, %s distinct", plain.Count(total, "value"), plain.Number(len(seen)))
	return Outcome{Holds: missing.count+surplus.count == 0, Found: found + missing.as("missing") + surplus.as("too many")}
}

func outside(seen map[string]int, set *expect.Set) map[string]int {
	others := maps.Clone(seen)
	for value := range set.All() {
		delete(others, value)
	}
	return others
}

// examples is an exact count, with the first few values.
type examples struct {
	count int
	first []string
}

func (e *examples) add(value string, times int) {
	if e.count += times; len(e.first) < examplesShown {
		e.first = append(e.first, printable.Clip(value, 40))
	} else if len(e.first) == examplesShown {
		e.first = append(e.first, "…")
	}
}

func (e *examples) addAll(times map[string]int) {
	for _, value := range slices.Sorted(maps.Keys(times)) {
		if times[value] > 0 {
			e.add(value, times[value])
		}
	}
}

func (e *examples) as(what string) string {
	if e.count == 0 {
		return ""
	}
	return fmt.Sprintf("; %s %s (%s)", plain.Number(e.count), what, strings.Join(e.first, ", "))
}
