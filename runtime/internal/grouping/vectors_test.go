//go:build ci

package grouping

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/values"
)

// vectorsFile holds hashes and task indices that Storm itself computed.
const vectorsFile = "../../../../shared/storm/fields-hash-vectors.json"

type vector struct {
	Key   []any
	Types []string
	Hash  int32
	Index map[int]int // by the number of tasks
}

func TestFieldsPicksTheTaskThatStormPicks(t *testing.T) {
	leftOut := 0
	for _, v := range readVectors(t) {
		var converter keyConverter
		key := converter.list(v.Key, v.Types)
		if converter.noCounterpart {
			leftOut++
			continue
		}
		fields := upTo(len(key))
		if got := values.JavaHash(encode(t, key...), fields); got != v.Hash {
			t.Errorf("%v as %v hashes to %d, want %d", v.Key, v.Types, got, v.Hash)
		}
		for count, want := range v.Index {
			got := choose(t, New(Subscription{Kind: "fields", Tasks: upTo(count), Fields: fields}), key...)
			if !slices.Equal(got, []int{want}) {
				t.Errorf("%v over %d tasks: got %v, want %d", v.Key, count, got, want)
			}
		}
	}
	if leftOut != 5 {
		t.Errorf("%d vectors were left out, want 5", leftOut)
	}
}

func readVectors(t *testing.T) []vector {
	t.Helper()
	source, err := os.ReadFile(vectorsFile)
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Vectors []vector }
	decoder := json.NewDecoder(strings.NewReader(string(source)))
	decoder.UseNumber()
	if err := decoder.Decode(&file); err != nil {
		t.Fatal(err)
	}
	return file.Vectors
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// keyConverter turns JSON values with Java's type names into a tuple's values.
type keyConverter struct{ noCounterpart bool }

func (c *keyConverter) list(elements []any, types []string) []any {
	list := make([]any, len(elements))
	for i, element := range elements {
		list[i] = c.value(element, types[i])
	}
	return list
}

func (c *keyConverter) value(value any, javaType string) any {
	name, parameters := splitType(javaType)
	switch name {
	case "int", "long":
		n, _ := value.(json.Number).Int64()
		c.noCounterpart = c.noCounterpart || name == "long" && math.MinInt32 <= n && n < 0
		return n
	case "float":
		c.noCounterpart = true
	case "double":
		if value == "NaN" {
			return math.NaN()
		}
		f, _ := value.(json.Number).Float64()
		return f
	case "bytes":
		var data []byte
		for _, element := range value.([]any) {
			n, _ := strconv.Atoi(element.(json.Number).String())
			data = append(data, byte(n))
		}
		return data
	case "list":
		return c.list(value.([]any), parameters)
	case "map":
		entries := map[string]any{}
		for _, parameter := range parameters {
			key, entryType, _ := strings.Cut(parameter, ":")
			entries[key] = c.value(value.(map[string]any)[key], entryType)
		}
		return entries
	}
	return value
}

// splitType splits "list<string,list<long,null>>" into "list" and its two parameters.
func splitType(javaType string) (name string, parameters []string) {
	name, inner, _ := strings.Cut(strings.TrimSuffix(javaType, ">"), "<")
	open := ""
	for part := range strings.SplitSeq(inner, ",") {
		if open += part; strings.Count(open, "<") > strings.Count(open, ">") {
			open += ","
			continue
		}
		parameters, open = append(parameters, open), ""
	}
	return name, parameters
}
