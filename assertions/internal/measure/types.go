package measure

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/printable"
)

// mistyped finds a comparison that could never be equal, and so would pass or fail whatever happened.
func (j *judge) mistyped() (key, problem string) {
	for _, match := range j.claim.Where {
		if problem = j.neverHolds(match.Field, []string{match.Value}); problem != "" {
			return "where", problem
		}
	}
	for _, claimed := range []struct {
		key string
		set *expect.Set
	}{{"exactly", j.claim.Exactly}, {"include", j.claim.Include}, {"only", j.claim.Only}} {
		if claimed.set == nil {
			continue
		}
		values := claimed.set.Listed
		if values == nil {
			values = []string{fmt.Sprint(claimed.set.From)}
		}
		if j.claim.Field != "" {
			problem = j.neverHolds(j.claim.Field, values)
		} else {
			problem = j.neverTuples(values)
		}
		if problem != "" {
			return claimed.key, problem
		}
	}
	return "", ""
}

// neverTuples compares whole tuples field by field, where the claim can be about only one list of fields.
func (j *judge) neverTuples(tuples []string) (problem string) {
	columns := map[int][]string{}
	for _, tuple := range tuples {
		var values []json.RawMessage
		if !strings.HasPrefix(tuple, "[") || json.Unmarshal([]byte(tuple), &values) != nil {
			return fmt.Sprintf(`without "field" a value is a whole tuple, which is a list, but %s is a %s`, printable.Clip(tuple, 40), typeOf(tuple))
		}
		for n, value := range values {
			columns[n] = append(columns[n], string(value))
		}
	}
	if len(j.streams) == 0 || slices.ContainsFunc(j.streams, func(s expect.Stream) bool { return !slices.Equal(s.Fields, j.streams[0].Fields) }) {
		return ""
	}
	for n, field := range j.streams[0].Fields {
		if problem = j.neverHolds(field, columns[n]); problem != "" {
			break
		}
	}
	return problem
}

// neverHolds says so if no value of a field has the type of any of these. It looks at every
// tuple of the claim's streams, since the claim itself may select none. Null is of every type.
func (j *judge) neverHolds(field string, values []string) (problem string) {
	wanted, seen := map[string]bool{}, map[string]string{}
	for _, value := range values {
		wanted[typeOf(value)] = true
	}
	if delete(wanted, "null"); len(wanted) == 0 {
		return ""
	}
	for i, shape := range j.Each(evidence.Emit) {
		if !slices.ContainsFunc(j.streams, func(s expect.Stream) bool { return s.Name == shape.Stream && s.From == j.componentOf(shape.Task) }) {
			continue
		}
		value, _ := j.recordedValue(i, field)
		if value == "" || value == "null" {
			continue
		} else if wanted[typeOf(value)] {
			return ""
		} else if seen[typeOf(value)] == "" {
			seen[typeOf(value)] = value
		}
	}
	if len(seen) == 0 {
		return ""
	}
	kinds := slices.Sorted(maps.Keys(seen))
	given := values[slices.IndexFunc(values, func(value string) bool { return value != "null" })]
	return fmt.Sprintf("%s is a %s, but the field %q holds only %ss, such as %s, so the two are never equal",
		printable.Clip(given, 40), typeOf(given), field, strings.Join(kinds, "s and "), printable.Clip(seen[kinds[0]], 40))
}

// typeOf names the type of canonical JSON.
func typeOf(value string) string {
	for prefix, name := range map[string]string{`"`: "string", "[": "list", "{": "map", "true": "boolean", "false": "boolean", "null": "null"} {
		if strings.HasPrefix(value, prefix) {
			return name
		}
	}
	return "number"
}
