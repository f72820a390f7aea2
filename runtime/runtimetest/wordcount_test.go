package runtimetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// wordCount is that of the built-in components, on a seeded text, with a check against a plain count.
// settings are further lines of its file.
func wordCount(t *testing.T, settings string, failEvery int) func(*Trial) *runtime.Topology {
	random, want := rand.New(rand.NewPCG(15, 0)), map[string]int64{}
	var text strings.Builder
	for range 100 {
		for range random.IntN(6) {
			word := fmt.Sprint("w", random.IntN(40))
			want[word]++
			text.WriteString(word + " ")
		}
		text.WriteString("\n")
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "text"), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := topofile.Parse(filepath.Join(folder, "words.yaml"), []byte(settings+`
spouts:
  text: {use: lines, parallelism: 2, with: {path: text}}
bolts:
  split: {use: split, parallelism: 2, inputs: {from: text}}
  count: {use: count, parallelism: 3, inputs: {from: split, grouping: fields, fields: [word]}}
  report: {use: discard, with: {fail_every: `+fmt.Sprint(failEvery)+`}, inputs: {from: count}}
`))
	if err != nil {
		t.Fatal(err)
	}
	return func(trial *Trial) *runtime.Topology {
		trial.Check(func(result *Result) error {
			stored, err := runtime.ReadState[string, int64](result.Folder(), "count", "counts")
			highest := map[string]int64{}
			for _, tuple := range result.Emitted("count", "") {
				highest[tuple[0].(string)] = max(highest[tuple[0].(string)], tuple[1].(int64))
			}
			if err == nil && (!maps.Equal(stored, want) || !maps.Equal(highest, want)) {
				return fmt.Errorf("the text has %v,\nthe state %v,\nand the emits %v", want, stored, highest)
			}
			return err
		})
		return file.Topology
	}
}

func TestWordCountIsExactUnderSearch(t *testing.T) {
	t.Parallel()
	for i, c := range []struct{ workers, quorum, maxPending int }{{2, 0, 1000}, {3, 2, 1000}, {3, 0, 10}, {2, 0, 10}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			build := wordCount(t, fmt.Sprintf("quorum: %d\nmax_pending: %d", c.quorum, c.maxPending), 61)
			Search(t, build, SearchOptions{Options: Options{Workers: c.workers}, Runs: *schedules / 8, Seed: 4**firstSeed + uint64(i)})
		})
	}
}
