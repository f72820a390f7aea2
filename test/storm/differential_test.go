//go:build ci

package storm_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// sameAsOurs runs the file on our runtime too, and compares the two histories.
func sameAsOurs(file string) func(*testing.T, string) {
	return func(t *testing.T, stormDir string) {
		ourDir := filepath.Join(t.TempDir(), "ours")
		out, err := command(t, "go", "run", "./cmd/worker", "up", withValues(t, file), "--out", ourDir).CombinedOutput()
		stormsWork := account(t, stormDir)
		if (err != nil) != (stormsWork.Lost > 0) {
			t.Fatalf("Storm lost %d messages, and worker up ended with %v:\n%s", stormsWork.Lost, err, out)
		}
		equal(t, "our account", account(t, ourDir), stormsWork)
		storms, ours := readHistory(t, stormDir), readHistory(t, ourDir)
		sameMaps(t, "copies", storms.routes, ours.routes)
		sameMaps(t, "outcomes", storms.outcomes, ours.outcomes)
		sameMaps(t, "what the spouts heard", storms.heard(), readLedgers(t, stormDir))
	}
}

// withValues copies a file's folder, and has the copy record values, so that keys are spelled out.
func withValues(t *testing.T, file string) string {
	t.Helper()
	folder := t.TempDir()
	err := os.CopyFS(folder, os.DirFS(filepath.Join(repository, filepath.Dir(file))))
	copied := filepath.Join(folder, filepath.Base(file))
	source, readErr := os.ReadFile(copied)
	if err := errors.Join(err, readErr, os.WriteFile(copied, append(source, "\nrecord_values: true\n"...), 0o600)); err != nil {
		t.Fatal(err)
	}
	return copied
}

type work struct{ Done, Lost, Open int }

func account(t *testing.T, dir string) work {
	t.Helper()
	result, err := assertions.Verify([]string{dir}, assertions.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return work{result.Account.Done, result.Account.Lost, result.Account.Open}
}

func sameMaps[V comparable](t *testing.T, what string, storms, others map[string]V) {
	t.Helper()
	if len(storms) == 0 {
		t.Errorf("Storm's spans show no %s", what)
	}
	all := maps.Clone(storms)
	maps.Copy(all, others)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if storms[key] != others[key] {
			t.Errorf("%s, %s: %v in Storm's spans, but %v to compare with", what, key, storms[key], others[key])
		}
	}
}

type history struct {
	// routes counts copies by bolt, task index and key, except under random groupings.
	routes map[string]int
	// outcomes lists each message's, in order.
	outcomes map[string]string
}

type component struct {
	ID     string
	Tasks  []int64
	Inputs []struct{ Grouping string }
}

func readHistory(t *testing.T, dir string) history {
	type event struct {
		task, seq int64
		parent    uint64
		text      string
	}
	var topology struct{ Components []component }
	var transfers, settles []event
	messages := map[uint64]string{}
	eachSpan(t, dir, func(span *export.Span) {
		with := func(key string) event {
			return event{export.Find(span.Attributes, contract.AttrTask).Number, export.Find(span.Attributes, contract.AttrSeq).Number, span.Parent, text(span, key)}
		}
		switch text(span, contract.AttrOp) {
		case contract.OpStart:
			if err := json.Unmarshal([]byte(text(span, contract.AttrTopology)), &topology); err != nil {
				t.Error(err)
			}
		case contract.OpEmit:
			messages[span.ID] = string(export.Find(span.Resource.Attributes, contract.AttrService).Text) + " " + text(span, contract.AttrMessageID)
		case contract.OpTransfer:
			transfers = append(transfers, with(contract.AttrKey))
		case contract.OpSettle:
			settles = append(settles, with(contract.AttrOutcome))
		}
	})
	h := history{routes: map[string]int{}, outcomes: map[string]string{}}
	for _, transfer := range transfers {
		for _, bolt := range topology.Components {
			if index := slices.Index(bolt.Tasks, transfer.task); index >= 0 {
				if slices.Contains([]string{"shuffle", "local_or_shuffle", "none"}, bolt.Inputs[0].Grouping) {
					index = -1
				}
				h.routes[fmt.Sprintf("%s[%d] key %s", bolt.ID, index, transfer.text)]++
			}
		}
	}
	slices.SortFunc(settles, func(a, b event) int { return cmp.Compare(a.seq, b.seq) })
	for _, settle := range settles {
		h.outcomes[messages[settle.parent]] += settle.text + " "
	}
	return h
}

// heard gives the outcomes in a spout's words.
func (h history) heard() map[string]string {
	heard := map[string]string{}
	for message, outcomes := range h.outcomes {
		heard[message] = strings.NewReplacer("acked", "ack", "failed", "fail", "timed_out", "fail").Replace(outcomes)
	}
	return heard
}

// readLedgers returns what the spouts wrote down by themselves, so that the recorder is not its own witness.
func readLedgers(t *testing.T, dir string) map[string]string {
	heard := map[string]string{}
	entries, err := os.ReadDir(filepath.Join(dir, "state"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".ledger" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, "state", entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		spout := entry.Name()[:strings.LastIndex(entry.Name(), "-")]
		for line := range strings.Lines(string(text)) {
			word, id, _ := strings.Cut(strings.TrimSpace(line), " ")
			heard[spout+" "+id] += word + " "
		}
	}
	return heard
}
