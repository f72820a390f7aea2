package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// goOn makes a run from an earlier one's folder, or from nothing, and returns its own.
func (s *shop) goOn(t *testing.T, earlier string, faults ...string) string {
	t.Helper()
	folder := runtimetest.Run(t, s.topology(), runtimetest.Options{StateFrom: earlier, Faults: faults}).Folder()
	if err := s.check(folder); err != nil {
		t.Fatal(err)
	}
	return folder
}

func start(t *testing.T, topology *runtime.Topology, earlier string) (*runtime.Worker, error) {
	plan, err := topology.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return runtime.Start(t.Context(), plan, runtime.Config{Out: t.TempDir(), StateFrom: earlier})
}

// awaitState returns once a run has stored these totals.
func awaitState(t *testing.T, folder string, want map[string]total) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if stored, err := runtime.ReadState[string, total](folder, "sum", "totals"); maps.Equal(stored, want) {
			return
		} else if time.Now().After(deadline) {
			t.Errorf("the state has %v (%v), want %v", stored, err, want)
			return
		}
	}
}

func TestRunsGoOnFromEachOther(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.order(40)
	first := s.goOn(t, "")

	// The second applies its orders, and can neither write their totals nor commit them.
	s.order(40)
	s.output = "missing"
	second, err := start(t, s.topology(), first)
	if err != nil {
		t.Fatal(err)
	}
	awaitState(t, second.Dir(), s.want)
	second.Abort("it is stuck")
	if err := second.Wait(); !errors.Is(err, runtime.ErrAborted) || s.Committed("totals", "orders")[0] != 40/partitions {
		t.Fatalf("it ended with %v, at the offsets %v", err, s.Committed("totals", "orders"))
	}

	s.order(100)
	s.output = "totals"
	third := s.goOn(t, second.Dir(), "restart:sum@10acks")
	s.order(10)
	s.goOn(t, third)
}

func TestRunThatWouldMiscountIsRefused(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.order(20)
	older := s.goOn(t, "")
	s.order(20)
	newer := s.goOn(t, older)
	s.order(20)
	setBack, wider := *s, *s
	setBack.group, wider.tasks = "new", 3

	for says, c := range map[string]struct {
		*shop
		earlier string
	}{
		"resumes at offset 10, and the keyed state has its records only up to 5":    {s, older},
		"resumes at offset 0, and the earlier run's state has its records up to 10": {&setBack, newer},
		"has none of the records before that":                                       {s, ""},
		".marks: no such file":                                                      {s, without(t, newer, "*.marks")},
		"has no file named committed-":                                              {s, without(t, newer, "*.marks/committed-*")},
		"resumes at offset 10, and the keyed state has none":                        {s, without(t, newer, "*.mark*")},
		"set its parallelism to 2":                                                  {&wider, newer},
		"is damaged at byte":                                                        {s, damaged(t, newer)},
		"is not a run's folder":                                                     {s, filepath.Join(newer, "missing")},
	} {
		seen := func() string {
			return fmt.Sprint(s.Committed(c.group, "orders"), s.Ends("totals"), files(older), files(newer))
		}
		before := seen()
		worker, err := start(t, c.topology(), c.earlier)
		if err == nil {
			err = worker.Wait()
		}
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
		if seen() != before {
			t.Errorf("the run that was told %q changed the broker or an earlier run", says)
		}
	}
	s.goOn(t, newer)
}

func files(folder string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // a folder has none
		all[path] = string(content)
		return nil
	})
	return all
}

// without returns a copy of a run that lacks some of its state's files.
func without(t *testing.T, folder, pattern string) string {
	copied := t.TempDir()
	err := os.CopyFS(copied, os.DirFS(folder))
	paths, _ := filepath.Glob(filepath.Join(copied, "state", pattern))
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

// damaged returns a copy of a run in which one bit of the state is wrong.
func damaged(t *testing.T, folder string) string {
	copied := t.TempDir()
	err := os.CopyFS(copied, os.DirFS(folder))
	logs, _ := filepath.Glob(filepath.Join(copied, "state", "*.keyed", "log-*"))
	if err != nil || len(logs) == 0 {
		t.Fatal("no state was copied: ", err)
	}
	content := []byte(files(logs[0])[logs[0]])
	content[len(content)/2] ^= 1
	if err := os.WriteFile(logs[0], content, 0o600); err != nil {
		t.Fatal(err)
	}
	return copied
}
