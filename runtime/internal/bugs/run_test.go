package bugs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime/internal/bugs"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// sideBySide is more than the cores, since most runs wait for a timeout.
const sideBySide = 8

// alsoBreaks lists the other rules that follow from a defect, on the subscription example.
var alsoBreaks = map[string][]string{
	"repeated-target": {"no-duplicate", "answer-once"},
	"duplicate":       {"answer-once"},
}

var settings = []struct {
	example string
	workers int
}{{"subscription", 1}, {"subscription", 3}, {"diamond", 2}}

func parse(t *testing.T, path string, source []byte) *topofile.File {
	t.Helper()
	file, err := topofile.Parse(path, source)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// example returns the plan of a file under examples/, with another timeout.
func example(t *testing.T, name, timeout string) *topofile.File {
	t.Helper()
	path := filepath.Join("../../../examples", name+".yaml")
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, path, regexp.MustCompile(`(?m)^timeout: \w+`).ReplaceAll(source, []byte("timeout: "+timeout)))
}

func TestWithoutABugEveryRunPasses(t *testing.T) {
	for _, s := range settings {
		t.Run(fmt.Sprint(s.example, "/", s.workers), func(t *testing.T) {
			t.Parallel()
			clustertest.Start(t, example(t, s.example, "300ms").Plan, s.workers).Wait().MustPass("late-acks", "overdue")
		})
	}
}

func TestEveryBugBreaksItsRule(t *testing.T) {
	var runs sync.WaitGroup
	defer runs.Wait()
	turns := make(chan struct{}, sideBySide)
	for _, bug := range bugs.All() {
		for _, s := range settings {
			if bug.Dormant {
				continue // a search finds those
			}
			turns <- struct{}{}
			runs.Go(func() {
				defer func() { <-turns }()
				t.Run(fmt.Sprint(bug.Name, "/", s.example, "/", s.workers), func(t *testing.T) { wantBroken(t, bug, s.example, s.workers) })
			})
		}
	}
}

func wantBroken(t *testing.T, bug bugs.Bug, name string, workers int) {
	timeout := "300ms"
	if bug.Name == "early-timeout" {
		timeout = "1h" // so that the slowest tick is early
	}
	plan := example(t, name, timeout).Plan
	l := (*core.Plan)(plan).Layout()
	if err := bug.Check(l, workers); err != nil {
		t.Skip(err)
	}
	// The workers of a test cluster share one Config, and so the state of these parts.
	result := clustertest.Start(t, plan, workers, func(c *engine.Config) { c.Parts = bug.Parts(l) }).Wait()
	violated := result.Violated()
	if result.Verdict != assertions.Fail || result.Aborted || !slices.Contains(violated, bug.Rule) {
		t.Fatalf("want a run that ends by itself and breaks %s; the workers ended %+v\n%s", bug.Rule, result.Outcomes, result.Text)
	}
	if strings.Contains(result.Text, "The bolt is at fault") {
		t.Errorf("a correct bolt is blamed\n%s", result.Text)
	}
	for _, rule := range violated {
		if name == "subscription" && rule != bug.Rule && !slices.Contains(alsoBreaks[bug.Name], rule) {
			t.Errorf("%s is broken too\n%s", rule, result.Text)
		}
	}
}
