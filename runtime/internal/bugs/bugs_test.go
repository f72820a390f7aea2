package bugs_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/bugs"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/core"
)

func TestEveryRuleThatBlamesTheEngineHasABug(t *testing.T) {
	t.Parallel()
	blameOthers := []string{"answer-once", "anchor-order", "sound-commit", "no-skip", "nothing-lost", "nothing-open"}
	for _, rule := range clustertest.Start(t, example(t, "subscription", "1h").Plan, 1).Wait().Rules {
		planted := slices.ContainsFunc(bugs.All(), func(bug bugs.Bug) bool { return bug.Rule == rule.ID })
		if !planted && !slices.Contains(blameOthers, rule.ID) {
			t.Errorf("no bug breaks %s", rule.ID)
		}
	}
}

func TestFind(t *testing.T) {
	for _, want := range bugs.All() {
		if got, err := bugs.Find(want.Name); err != nil || got.What != want.What {
			t.Errorf("Find(%q) = %q, %v", want.Name, got.What, err)
		}
	}
	for name, want := range map[string]string{
		"lost-cpy": `unknown bug "lost-cpy"; did you mean "lost-copy"?`,
		"zzz":      `unknown bug "zzz"; use one of "repeated-target", `,
	} {
		if _, err := bugs.Find(name); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Find(%q) says %v, want %s", name, err, want)
		}
	}
}

func TestEveryBugTakesAnExample(t *testing.T) {
	for _, bug := range bugs.All() {
		file := example(t, "subscription", "5s")
		if bug.Rule == "state-kept" || bug.Rule == "applied-once" {
			file = example(t, "wordcount", "5s")
		}
		for _, workers := range []int{0, file.Workers} {
			if err := bug.Check((*core.Plan)(file.Plan).Layout(), workers); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestCheckNamesWhatIsMissing(t *testing.T) {
	bare := parse(t, "bare.yaml", []byte(`
timeout: 0
spouts: {numbers: {use: sequence}}
bolts: {sink: {use: discard, inputs: [{from: numbers}]}}
`))
	for name, missing := range map[string]string{
		"split-key":      "a fields grouping into a bolt with at least two tasks",
		"misplaced-task": "at least two workers",
		"lost-copy":      "a topology with a timeout",
		"early-ack":      "a spout whose tuples reach at least two tasks",
	} {
		bug, err := bugs.Find(name)
		if err == nil {
			err = bug.Check((*core.Plan)(bare.Plan).Layout(), 1)
		}
		if want := fmt.Sprintf("bug %q needs %s", name, missing); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheDocsListEveryBug(t *testing.T) {
	page, err := os.ReadFile("../../../docs/bugs.md")
	if err != nil {
		t.Fatal(err)
	}
	table := "| name | defect | rule |\n|---|---|---|\n"
	for _, bug := range bugs.All() {
		table += fmt.Sprintf("| `%s` | %s | `%s` |\n", bug.Name, bug.What, bug.Rule)
	}
	if !strings.Contains(string(page), table+"\n") {
		t.Errorf("docs/bugs.md should have this table:\n%s", table)
	}
}
