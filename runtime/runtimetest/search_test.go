package runtimetest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/bubble"
	"github.com/stormproof/stormproof/runtime/internal/bugs"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
)

var (
	schedules = flag.Int("schedules", 200, "how many schedules to search our own engine under")
	firstSeed = flag.Uint64("seed", 0, "what to draw them from")
)

const searched = 200 // messages

// dealt is a durable spout whose tasks take the numbers in turn.
type dealt struct{ next, step int }

func (d *dealt) Open(task *runtime.Task) error {
	d.next, d.step = task.Index()+1, task.Parallelism()
	if last, err := strconv.Atoi(task.Checkpoint()); err == nil {
		d.next = last + d.step
	}
	return nil
}

func (d *dealt) Next(_ context.Context, out *runtime.SpoutCollector) error {
	if d.next > searched {
		return runtime.ErrExhausted
	}
	d.next += d.step
	return out.Emit(strconv.Itoa(d.next-d.step), d.next-d.step)
}

func basic(name, from string, tasks int, grouping runtime.Grouping, f runtime.BasicFunc) runtime.BoltSpec {
	input := runtime.Input{From: from, Grouping: grouping}
	if grouping == runtime.Fields {
		input.Fields = []string{"n"}
	}
	return runtime.BoltSpec{Name: name, Fields: []string{"n"}, Parallelism: tasks, Inputs: []runtime.Input{input}, New: func() runtime.Bolt { return f }}
}

// relayed is a sound pipeline, with a check of its sink. One attempt is enough, since faults use none up.
func relayed(quorum, maxPending int) func(*Trial) *runtime.Topology {
	return func(trial *Trial) *runtime.Topology {
		var stored sync.Map
		topology := runtime.NewTopology("relayed")
		topology.Quorum, topology.MaxPending, topology.MaxAttempts = quorum, maxPending, 1
		topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"n"}, Parallelism: 2, Durable: true, New: func() runtime.Spout { return &dealt{} }})
		topology.AddBolt(basic("relay", "source", 3, runtime.Shuffle, func(in *runtime.Tuple, out runtime.BasicCollector) error { return out.Emit(in.Values()...) }))
		topology.AddBolt(basic("store", "relay", 2, runtime.Fields, func(in *runtime.Tuple, _ runtime.BasicCollector) error {
			stored.Store(in.Values()[0], true)
			return nil
		}))
		trial.Check(func(*Result) error {
			for n := range int64(searched) {
				if _, found := stored.Load(n + 1); !found {
					return fmt.Errorf("%d was never stored", n+1)
				}
			}
			return nil
		})
		return topology
	}
}

var stateless = Options{Allow: []string{"moved-state"}}

func TestOurOwnEngineUnderSearch(t *testing.T) {
	t.Parallel()
	for i, c := range []struct{ quorum, maxPending int }{{0, 1000}, {2, 1000}, {0, 10}, {2, 10}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			t.Parallel()
			Search(t, relayed(c.quorum, c.maxPending), SearchOptions{Options: stateless, Runs: *schedules / 4, Seed: 4**firstSeed + uint64(i)})
		})
	}
}

func TestWorkerThatReturnsAsTheRunFinishesDoesNotAbortIt(t *testing.T) {
	t.Parallel()
	options := stateless
	options.Faults = []string{"partition:w1@199ms+1.587s", "leave:store@203ms"}
	Search(t, relayed(2, 10), SearchOptions{Options: options, Runs: 30})
}

// mustFind wants a search to fail, and removes the run that it keeps.
func mustFind(t *testing.T, build func(*Trial) *runtime.Topology, options SearchOptions, says string) testrun.Found {
	t.Helper()
	failure, ok := errors.AsType[testrun.Found](find(t, build, options))
	if !ok || !strings.Contains(failure.Text, says) || len(failure.Faults) > 2 {
		t.Fatalf("want %q under at most two faults, and got:\n%v", says, failure)
	}
	_, kept, _ := strings.Cut(failure.Text, "The run is kept in ")
	kept, _, _ = strings.Cut(kept, ",")
	if err := errors.Join(os.Remove(kept+"/report.html"), os.RemoveAll(kept)); err != nil {
		t.Error(err)
	}
	return failure
}

func TestSearchFindsTheBugsThatNeedAFault(t *testing.T) {
	t.Parallel()
	for _, bug := range bugs.All() {
		if bug.Dormant {
			t.Run(bug.Name, func(t *testing.T) {
				build := relayed(0, 1000)
				if bug.Rule == "state-kept" || bug.Rule == "applied-once" {
					build = wordCount(t, "", 0)
				}
				failure := mustFind(t, build, SearchOptions{Options: stateless, Runs: 500, parts: bug.Parts}, "of the rule "+bug.Rule)
				if len(failure.Faults) == 0 {
					t.Errorf("it needs no fault:\n%v", failure)
				}
			})
		}
	}
}

func TestNoFaultExcusesMovedState(t *testing.T) {
	t.Parallel()
	options := SearchOptions{Options: Options{Faults: []string{"kill:store@100acks"}}}
	failure := mustFind(t, relayed(0, 1000), options, "denied warning moved-state")
	if want := `runtimetest.Options{Workers: 3, Faults: []string{"kill:store@100acks"}, Virtual: true}`; !strings.Contains(failure.Text, want) {
		t.Error(failure)
	}
}

func TestCheckThatPanicsFailsItsRun(t *testing.T) {
	t.Parallel()
	_ = mustFind(t, func(trial *Trial) *runtime.Topology {
		trial.Check(func(*Result) error { panic("no such row") })
		return relayed(0, 1000)(trial)
	}, SearchOptions{Options: stateless}, "panic: no such row")
}

// watched is a bolt that counts the calls of its first life.
type watched struct {
	first  *atomic.Pointer[watched]
	calls  []time.Time
	closed bool
}

func (w *watched) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	w.first.CompareAndSwap(nil, w)
	w.calls = append(w.calls, time.Now())
	out.Ack(in)
	return nil
}

func (w *watched) Close() error {
	w.closed = true
	return nil
}

func watching(t *testing.T, fault string) (first *watched, longestGap time.Duration) {
	var life atomic.Pointer[watched]
	topology := runtime.NewTopology("watched")
	topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"n"}, Durable: true, New: func() runtime.Spout { return &dealt{} }})
	topology.AddBolt(runtime.BoltSpec{
		Name: "store", Tick: 10 * time.Millisecond, Inputs: []runtime.Input{{From: "source"}}, New: func() runtime.Bolt { return &watched{first: &life} },
	})
	Run(t, topology, Options{Virtual: true, Faults: []string{fault}})
	first = life.Load()
	for i := 1; i < len(first.calls); i++ {
		longestGap = max(longestGap, first.calls[i].Sub(first.calls[i-1]))
	}
	return first, longestGap
}

func TestKilledComponentGetsNoCloseAndNoFurtherCall(t *testing.T) {
	t.Parallel()
	if first, _ := watching(t, "kill:store@50ms"); first.closed || first.calls[len(first.calls)-1].Sub(first.calls[0]) > 50*time.Millisecond {
		t.Errorf("closed: %v; its calls were at %v", first.closed, first.calls)
	}
}

func TestPausedComponentDoesNothing(t *testing.T) {
	t.Parallel()
	if first, gap := watching(t, "pause:store@50ms+500ms"); !first.closed || gap < 500*time.Millisecond {
		t.Errorf("closed: %v; it was called at least every %s", first.closed, gap)
	}
}

func TestComponentOnARealSocketIsToldOfRealTime(t *testing.T) {
	defer func(usual time.Duration) { bubble.Patience = usual }(bubble.Patience)
	bubble.Patience = time.Second
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	build := func(trial *Trial) *runtime.Topology {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Error(err)
		}
		go func() { _, _ = conn.Read(make([]byte, 1)) }() // as a client's reader would
		trial.Cleanup(func() { _ = conn.Close() })
		return relayed(0, 1000)(trial)
	}
	err = find(t, build, SearchOptions{Options: stateless})
	for _, want := range []string{"waits for a real socket", "search_test.go", "RealTime"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in: %v", want, err)
		}
	}
	Search(t, build, SearchOptions{Options: stateless, RealTime: true, Runs: 3})
}
