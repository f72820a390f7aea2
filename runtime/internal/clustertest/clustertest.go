// Package clustertest runs a topology on several workers inside a test. They
// share the process, but gossip and send tuples over real sockets.
package clustertest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
)

// patience only turns a hang into a failure. No test may depend on it.
const patience = time.Minute

// Cluster is a run in progress.
type Cluster struct {
	Dir     rundir.Dir
	Workers []*engine.Worker

	t       testing.TB
	joins   chan string
	started chan *engine.Worker
	ended   chan struct{}
}

// Compile fails the test if the topology is wrong.
func Compile(t testing.TB, topology *runtime.Topology) *runtime.Plan {
	t.Helper()
	plan, err := topology.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Start starts so many workers, w1 and up. All are stopped when the test ends.
func Start(t testing.TB, plan *runtime.Plan, workers int, adjust ...func(*engine.Config)) *Cluster {
	t.Helper()
	c := &Cluster{t: t, Dir: rundir.Dir(t.TempDir()), joins: make(chan string), started: make(chan *engine.Worker, workers), ended: make(chan struct{})}
	config := engine.Config{Settings: engine.Settings{Out: c.Dir, Run: rundir.NewProcess("test"), JoinTime: patience}, Network: sockets.System{}}
	for _, change := range adjust {
		change(&config)
	}
	host := supervisor.Goroutines{Plan: (*core.Plan)(plan), Config: config, Started: func(w *engine.Worker) { c.started <- w }}
	go func() {
		defer close(c.ended)
		if _, err := supervisor.Run(supervisor.Config{
			Host: host, Layout: host.Plan.Layout(), Workers: workers, Settings: config.Settings, Joins: c.joins, Quiet: true,
		}); err != nil {
			t.Log(err) // the test sees how its workers ended
		}
	}()
	t.Cleanup(func() {
		for _, w := range c.Workers {
			w.Abort("the test ended")
		}
		<-c.ended
	})
	for range workers {
		c.Workers = append(c.Workers, Receive(t, "a worker", c.started))
	}
	slices.SortFunc(c.Workers, func(a, b *engine.Worker) int { return strings.Compare(a.Name(), b.Name()) })
	return c
}

// Join starts one more worker.
func (c *Cluster) Join() *engine.Worker {
	c.t.Helper()
	c.joins <- fault.WorkerName(len(c.Workers) + 1)
	c.Workers = append(c.Workers, Receive(c.t, "a worker", c.started))
	return c.Workers[len(c.Workers)-1]
}

// Progress sums all workers' counts.
func (c *Cluster) Progress() (sum core.Progress) {
	for _, w := range c.Workers {
		sum.Add(w.Progress())
	}
	return sum
}

// Wait waits for all workers to stop, and verifies their journals. Lost and open
// work become warnings, which a test must tolerate by name.
func (c *Cluster) Wait() Result {
	c.t.Helper()
	result := Result{t: c.t, dir: c.Dir}
	Receive(c.t, "the end of the run", c.ended)
	for _, w := range c.Workers {
		result.Outcomes = append(result.Outcomes, w.Wait())
	}
	verified, err := assertions.Verify([]string{c.Dir.Traces()}, assertions.Options{Allow: []string{"nothing-lost", "nothing-open"}})
	if err != nil {
		c.t.Fatal(err)
	}
	var text strings.Builder
	if err := verified.WriteText(&text); err != nil {
		c.t.Fatal(err)
	}
	result.Run, result.Text = verified.Runs[0], text.String()
	return result
}

// Run runs a topology to its end.
func Run(t testing.TB, topology *runtime.Topology, workers int) Result {
	t.Helper()
	return Start(t, Compile(t, topology), workers).Wait()
}

// Result is a run that has ended, with its verdict.
type Result struct {
	assertions.Run
	Outcomes []engine.Outcome
	Text     string

	t   testing.TB
	dir rundir.Dir
}

// MustPass fails the test unless the run is proved, with no warning but those given.
func (r Result) MustPass(tolerated ...string) Result {
	r.t.Helper()
	unexpected := slices.ContainsFunc(r.Warnings, func(w assertions.Warning) bool { return !slices.Contains(tolerated, w.ID) })
	if r.Verdict != assertions.Pass || unexpected {
		r.t.Fatalf("want a pass with no warning but %q; the workers ended %+v\n%s", tolerated, r.Outcomes, r.Text)
	}
	return r
}

// Violated lists the rules that failed.
func (r Result) Violated() (ids []string) {
	for _, rule := range r.Rules {
		if rule.Verdict == assertions.Fail {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

// Warned returns how often a warning occurred.
func (r Result) Warned(id string) int {
	for _, warning := range r.Warnings {
		if warning.ID == id {
			return warning.Count
		}
	}
	return 0
}

// Receive returns the next value of a channel, or fails the test if none comes.
func Receive[T any](t testing.TB, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

// Await returns once a condition holds, or fails the test if it never does.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
