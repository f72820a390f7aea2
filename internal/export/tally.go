package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/plain"
)

const (
	talliedServices = 1000
	shownServices   = 3
	longestService  = 200
)

// Tally counts spans by service, to say what an export holds. The zero Tally is ready.
type Tally struct {
	Spans     int
	byService map[string]*int
}

// Add counts one span.
func (t *Tally) Add(span *Span) { t.AddFrom(span.Resource.Service(), 1) }

// Service returns the name of the resource's service, cut short if it is long.
func (r *Resource) Service() []byte {
	name := Find(r.Attributes, contract.AttrService).Text
	return name[:min(len(name), longestService)]
}

// AddFrom counts some spans of the service with this name.
func (t *Tally) AddFrom(name []byte, spans int) {
	t.Spans += spans
	if count := t.byService[string(name)]; count != nil {
		*count += spans
	} else if len(name) > 0 && len(t.byService) < talliedServices {
		if t.byService == nil {
			t.byService = map[string]*int{}
		}
		t.byService[string(name)] = new(spans)
	}
}

// String gives the count and the busiest services: `45 spans from "cart" (30), "shop" (15)`.
func (t *Tally) String() string {
	names := slices.SortedFunc(maps.Keys(t.byService), func(a, b string) int {
		return cmp.Or(*t.byService[b]-*t.byService[a], cmp.Compare(a, b))
	})
	text := plain.Count(t.Spans, "span")
	var shown []string
	for _, name := range names[:min(len(names), shownServices)] {
		shown = append(shown, fmt.Sprintf("%.60q (%s)", name, plain.Number(*t.byService[name])))
	}
	if len(shown) > 0 {
		text += " from " + strings.Join(shown, ", ")
	}
	if len(names) > shownServices {
		text += " and other services"
	}
	return text
}
