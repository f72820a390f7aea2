//go:build ci

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/assertions"
)

// bugRow matches the table in docs/bugs.md, which a test of package bugs keeps complete.
var bugRow = regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|[^|]+\\| `([a-z-]+)` \\|$")

func TestEveryBugFailsOnItsRule(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(repository, "docs", "bugs.md"))
	rows := bugRow.FindAllStringSubmatch(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("docs/bugs.md lists no bugs:", err)
	}
	for _, row := range rows {
		bug, rule := row[1], row[2]
		t.Run(bug, func(t *testing.T) {
			s := newSandbox(t)
			file := subscription
			if bug != "early-timeout" { // with a long timeout, even a late tick is early
				file = s.variant("brief.yaml", "timeout: 5s", "timeout: 500ms")
			}
			ofState := rule == "state-kept" || rule == "applied-once"
			if ofState {
				file, _ = s.wordCount(1)
			}
			if ofState || bug == "resent-copy" || bug == "zombie-task" {
				s.worker("up", file, "--bug", bug).exits(0) // only a fault brings it out
				search := s.worker("search", file, "--bug", bug, "--runs=200", "--seed=1")
				<-search.done // however long a starved search takes
				search.exits(1).says("of the rule " + rule + ":")
				return
			}
			s.worker("up", file, "--out", out, "--bug", bug).exits(1).says("The run finished", "of the rule "+rule+":", "FAIL")

			var result assertions.Result
			s.must(json.Unmarshal([]byte(s.verify("--format=json", out).exits(1).stdout.String()), &result))
			if !slices.ContainsFunc(result.Runs[0].Rules, func(r assertions.Rule) bool { return r.ID == rule && r.Verdict == assertions.Fail }) {
				s.Errorf("verify does not fail on %s", rule)
			}
		})
	}
}

func TestABugThatCannotBePlantedIsRefused(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", subscription, "--bug", "lost-cpy").refuses(`did you mean "lost-copy"?`)
	s.worker("up", subscription, "--bug", "misplaced-task", "--workers", "1").refuses("needs at least two workers")
	s.worker("run", s.variant("patient.yaml", "timeout: 5s", "timeout: 0"), "--bug", "lost-copy").refuses("needs a topology with a timeout")
}
