package components_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// run is a topology file on one real worker.
type run struct {
	t       *testing.T
	folder  string // of the topology file
	cluster *clustertest.Cluster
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

func (r *run) start(source string, adjust ...func(*engine.Config)) *run {
	r.t.Helper()
	return r.startFile(r.write("topology.yaml", source), adjust...)
}

func (r *run) startFile(path string, adjust ...func(*engine.Config)) *run {
	r.t.Helper()
	file, err := topofile.Load(path)
	r.must(err)
	r.cluster = clustertest.Start(r.t, file.Plan, 1, adjust...)
	return r
}

// prove waits for the run to end, and demands a pass with no other warnings than these.
func (r *run) prove(tolerated ...string) clustertest.Result {
	r.t.Helper()
	return r.cluster.Wait().MustPass(tolerated...)
}

func (r *run) expectAbort(cause string) {
	r.t.Helper()
	if result := r.cluster.Wait(); !result.Aborted || !strings.Contains(result.Outcomes[0].Cause, cause) {
		r.t.Errorf("the run ended %+v, want an abort for %q", result.Outcomes, cause)
	}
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
	log, err := os.ReadFile(r.cluster.Dir.Log("w1"))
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

func (r *run) awaitLine(component string) {
	r.t.Helper()
	clustertest.Await(r.t, "a line from "+component, func() bool { return len(r.lines(component)) > 0 })
}
