package components_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

const runID = "test"

// run is a topology file on one real worker.
type run struct {
	t      *testing.T
	folder string // of the topology file, and of the run
	worker *runtime.Worker
}

func newRun(t *testing.T) *run {
	t.Parallel()
	return &run{t: t, folder: t.TempDir()}
}

func (r *run) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) write(name, text string) string {
	r.t.Helper()
	path := filepath.Join(r.folder, name)
	r.must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (r *run) out() rundir.Dir { return rundir.Dir(filepath.Join(r.folder, "out")) }

func (r *run) start(source string) *run { return r.startFile(r.write("topology.yaml", source)) }

func (r *run) startFile(path string) *run {
	r.t.Helper()
	file, err := topofile.Load(path)
	r.must(err)
	r.worker, err = runtime.Start(r.t.Context(), file.Plan, runtime.Config{Name: "w1", Run: runID, Out: string(r.out())})
	r.must(err)
	watchdog := time.AfterFunc(time.Minute, func() { r.worker.Abort("the test hangs") })
	r.t.Cleanup(func() {
		watchdog.Stop()
		r.worker.Abort("the test is over")
		_ = r.worker.Wait()
	})
	return r
}

// verify waits for the run to end, and demands a pass.
func (r *run) verify() assertions.Run {
	r.t.Helper()
	r.must(r.worker.Wait())
	result, err := assertions.Verify([]string{r.out().Traces()}, assertions.Options{})
	r.must(err)
	if result.Verdict != assertions.Pass {
		r.t.Fatalf("%s: %+v", result.Verdict, result.Runs[0])
	}
	return result.Runs[0]
}

// prove is verify with just these warnings.
func (r *run) prove(warnings ...string) assertions.Run {
	r.t.Helper()
	judged := r.verify()
	if !slices.EqualFunc(judged.Warnings, warnings, func(got assertions.Warning, id string) bool { return got.ID == id }) {
		r.t.Fatalf("got the warnings %+v, want %v", judged.Warnings, warnings)
	}
	return judged
}

type logLine struct {
	Component string
	Task      int
	Values    json.RawMessage
	TraceID   string `json:"trace_id"`
	SpanID    string `json:"span_id"`
}

// lines returns what a log bolt has written so far.
func (r *run) lines(component string) (lines []logLine) {
	r.t.Helper()
	log, err := os.ReadFile(r.out().Log("w1"))
	r.must(err)
	for text := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var line logLine
		r.must(json.Unmarshal(text, &line))
		if line.Component == component && line.Values != nil {
			lines = append(lines, line)
		}
	}
	return lines
}

// expect compares a log bolt's values with want, in any order.
func (r *run) expect(component string, want ...string) {
	r.t.Helper()
	var got []string
	for _, line := range r.lines(component) {
		got = append(got, string(line.Values))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("%s logged %v, want %v", component, got, want)
	}
}

func (r *run) awaitLines(component string, count int) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(r.lines(component)) < count; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("%s did not log %d lines", component, count)
		}
	}
}
