package runtimetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
	"github.com/stormproof/stormproof/runtime/window"
)

// sumOfAll is that of the numbers that dealt emits.
const sumOfAll = searched * (searched + 1) / 2

func numbers(bolts ...runtime.BoltSpec) *runtime.Topology {
	topology := runtime.NewTopology("numbers")
	topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"n"}, Parallelism: 2, Durable: true, New: func() runtime.Spout { return &dealt{} }})
	for _, bolt := range bolts {
		topology.AddBolt(bolt)
	}
	return topology
}

func keyedBolt(spec runtime.BoltSpec) runtime.BoltSpec {
	spec.KeyedState = true
	return spec
}

func number(in *runtime.Tuple) int64 { return in.Values()[0].(int64) }

// add adds to the task's own sum, and returns that.
func add(task *runtime.Task, n int64) int64 {
	sums := runtime.StateOf[int, int64](task, "sums")
	sum, _ := sums.Get(task.Index())
	sums.Put(task.Index(), sum+n)
	return sum + n
}

func passOn(in *runtime.Tuple, out runtime.BasicCollector) error { return out.Emit(in.Values()...) }

func sum(in *runtime.Tuple, out runtime.BasicCollector) error {
	add(in.Task(), number(in))
	return passOn(in, out)
}

func sumIn(folder, bolt string) (total int64, err error) {
	sums, err := runtime.ReadState[int, int64](folder, bolt, "sums")
	for _, sum := range sums {
		total += sum
	}
	return total, err
}

func wantSum(bolt string, want int64) func(*Result) error {
	return func(result *Result) error {
		if got, err := sumIn(result.Folder(), bolt); err != nil || got != want {
			return fmt.Errorf("%s has %d, and should have %d (%v)", bolt, got, want, err)
		}
		return nil
	}
}

// failing fails so many of each hundred tuples.
func failing(percent int) runtime.BasicFunc {
	return func(*runtime.Tuple, runtime.BasicCollector) error {
		if rand.IntN(100) < percent {
			return errors.New("not now")
		}
		return nil
	}
}

// windowed emits the sum of each window.
func windowed(name, from string, keyed bool) runtime.BoltSpec {
	spec := basic(name, from, 2, runtime.Shuffle, nil)
	spec.KeyedState = keyed
	return window.Bolt(spec, window.Spec{Count: 7, Idle: 50 * time.Millisecond}, func(w window.Window) error {
		var total int64
		for _, in := range w.Tuples {
			total += number(in)
		}
		if keyed {
			add(w.Task(), total)
		}
		return w.Emit(total)
	})
}

func TestSumsAreExactUnderSearch(t *testing.T) {
	t.Parallel()
	twice := func(in *runtime.Tuple, out runtime.BasicCollector) error {
		return errors.Join(passOn(in, out), passOn(in, out))
	}
	perKey := keyedBolt(basic("sum", "source", 3, runtime.PartialKey, sum))
	perKey.Inputs[0].Fields = []string{"n"}
	for name, c := range map[string]struct {
		bolts []runtime.BoltSpec
		sums  map[string]int64
	}{
		"equal copies by many ways": {
			[]runtime.BoltSpec{basic("each", "source", 2, runtime.All, twice), keyedBolt(basic("sum", "each", 2, runtime.Shuffle, sum))},
			map[string]int64{"sum": 4 * sumOfAll},
		},
		"state behind state": {
			[]runtime.BoltSpec{perKey, keyedBolt(basic("again", "sum", 2, runtime.All, sum))},
			map[string]int64{"sum": sumOfAll, "again": 2 * sumOfAll},
		},
		"windows": {
			[]runtime.BoltSpec{keyedBolt(basic("sum", "source", 2, runtime.None, sum)), windowed("windows", "sum", true)},
			map[string]int64{"sum": sumOfAll, "windows": sumOfAll},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Search(t, func(trial *Trial) *runtime.Topology {
				for bolt, want := range c.sums {
					trial.Check(wantSum(bolt, want))
				}
				return numbers(append(slices.Clone(c.bolts), basic("sink", c.bolts[1].Name, 1, runtime.Shuffle, failing(1)))...)
			}, SearchOptions{Runs: *schedules / 8, Seed: *firstSeed, Options: Options{Workers: 2, Allow: []string{"moved-state"}}})
		})
	}
}

func TestReplaySendsTheOutputsAsTheyWere(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	running := func(in *runtime.Tuple, out runtime.BasicCollector) error {
		calls.Add(1)
		if err := out.Emit(add(in.Task(), 1)); err != nil || number(in)%10 != 0 {
			return err
		}
		return runtime.ErrRejected
	}
	topology := numbers(keyedBolt(basic("count", "source", 1, runtime.Shuffle, running)), basic("sink", "count", 1, runtime.Shuffle, failing(20)))
	result := Run(t, topology, Options{Virtual: true})
	counts := map[any]bool{}
	for _, tuple := range result.Emitted("count", "") {
		counts[tuple[0]] = true
	}
	if emits := len(result.Emitted("count", "")); calls.Load() != searched || len(counts) != searched || emits == searched || !counts[int64(searched)] {
		t.Errorf("%d calls made %d emits of %d counts", calls.Load(), emits, len(counts))
	}
	if result.Account.Rejected != searched/10 {
		t.Errorf("a replay forgot its rejection: %s", result.Account.Text)
	}
}

func TestCallThatGoesWrongLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]func(*runtime.Tuple, *runtime.Collector) error{
		"an error":       func(*runtime.Tuple, *runtime.Collector) error { return errors.New("no") },
		"ack, and panic": func(in *runtime.Tuple, out *runtime.Collector) error { out.Ack(in); panic("no") },
		"a fail":         func(in *runtime.Tuple, out *runtime.Collector) error { out.Fail(in, "no"); return nil },
		"no answer":      func(*runtime.Tuple, *runtime.Collector) error { return nil },
	} {
		for _, onError := range []runtime.OnError{runtime.FailTuple, runtime.RestartTask} {
			t.Run(fmt.Sprint(name, "/", onError), func(t *testing.T) {
				var tried sync.Map
				spec := keyedBolt(basic("sum", "source", 1, runtime.Shuffle, nil))
				spec.New = func() runtime.Bolt {
					return runtime.BoltFunc(func(in *runtime.Tuple, out *runtime.Collector) error {
						add(in.Task(), number(in))
						if err := out.Emit(in, number(in)); err != nil {
							return err
						}
						if _, again := tried.LoadOrStore(number(in), true); !again && number(in)%9 == 0 {
							return mishap(in, out)
						}
						out.Ack(in)
						return nil
					})
				}
				topology := numbers(spec)
				topology.OnError, topology.MaxAttempts = onError, 2
				result := Run(t, topology, Options{Virtual: true, Allow: []string{"task-errors"}})
				if err := wantSum("sum", sumOfAll)(result); err != nil || len(result.Emitted("sum", "")) != searched {
					t.Errorf("%v; %d emits", err, len(result.Emitted("sum", "")))
				}
			})
		}
	}
}

type order struct {
	Cents []int64
	Due   time.Time
}

func TestTicksChangeTheStateAndTheRunEnds(t *testing.T) {
	t.Parallel()
	spec := keyedBolt(basic("orders", "source", 1, runtime.Shuffle, func(in *runtime.Tuple, _ runtime.BasicCollector) error {
		open := runtime.StateOf[[2]string, order](in.Task(), "open")
		if !in.IsTick() {
			open.Put([2]string{"\xff", fmt.Sprint(number(in))}, order{Cents: []int64{number(in)}, Due: time.Now()})
			return nil
		}
		runtime.StateOf[string, time.Time](in.Task(), "ticks").Put("last", time.Now())
		for key, o := range open.All() {
			add(in.Task(), o.Cents[0])
			open.Delete(key)
		}
		return nil
	}))
	spec.Tick = time.Millisecond
	result := Run(t, numbers(spec), Options{Virtual: true, Faults: []string{"kill:orders@100acks"}})
	open, err1 := runtime.ReadState[[2]string, order](result.Folder(), "orders", "open")
	total, err2 := sumIn(result.Folder(), "orders")
	closed := total
	for o := range maps.Values(open) {
		total += o.Cents[0]
	}
	if err := errors.Join(err1, err2); err != nil || total != sumOfAll || closed == 0 {
		t.Errorf("the orders come to %d, of which ticks closed %d (%v)", total, closed, err)
	}
}

// played makes a run that need not pass.
func played(t *testing.T, topology *runtime.Topology, faults ...string) *run {
	t.Helper()
	r := &run{Options: Options{Workers: 2, Faults: faults, Virtual: true}, t: t, Run: &testrun.Run{Dir: rundir.Dir(t.TempDir())}}
	if err := testrun.InTime(t, true, func() error { return r.play(topology, enoughForEveryReplay(0)) }); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWrongUseOfStateAbortsTheRun(t *testing.T) {
	t.Parallel()
	type secretive struct{ Shown, hidden int }
	using := func(use func(*runtime.Task)) runtime.BoltSpec {
		return basic("b", "source", 1, runtime.Shuffle, func(in *runtime.Tuple, _ runtime.BasicCollector) error { use(in.Task()); return nil })
	}
	for says, bolt := range map[string]runtime.BoltSpec{
		"that needs a bolt with KeyedState": using(func(task *runtime.Task) { add(task, 1) }),
		"secretive.hidden is not exported": keyedBolt(using(func(task *runtime.Task) {
			runtime.StateOf[int, []secretive](task, "s").Put(1, []secretive{{hidden: 1}})
		})),
		`state "sums": cbor: cannot unmarshal`: keyedBolt(using(func(task *runtime.Task) {
			add(task, 1)
			runtime.StateOf[int, string](task, "sums").Get(0)
		})),
		"needs tumbling windows": window.Bolt(keyedBolt(using(nil)), window.Spec{Count: 4, SlideCount: 2}, nil),
	} {
		if r := played(t, numbers(bolt)); !strings.Contains(r.ended.Cause, says) {
			t.Errorf("want %q, and the run ended %+v", says, r.ended.End)
		}
	}
}

// Replays that the engine cannot match may be counted twice or not at all. Such a run must not pass, and is not to be blamed.
func TestVerdictsAgreeWithTheState(t *testing.T) {
	t.Parallel()
	halves := basic("before", "source", 1, runtime.Shuffle, func(in *runtime.Tuple, out runtime.BasicCollector) error {
		part := rand.Int64N(1000)
		return errors.Join(out.Emit(part), out.Emit(number(in)-part))
	})
	unanchored := basic("before", "source", 1, runtime.Shuffle, nil)
	unanchored.New = func() runtime.Bolt {
		return runtime.BoltFunc(func(in *runtime.Tuple, out *runtime.Collector) error {
			defer out.Ack(in)
			return out.Emit(nil, number(in))
		})
	}
	for name, before := range map[string]runtime.BoltSpec{
		"a join": windowed("before", "source", false), "a join with keyed state": windowed("before", "source", true),
		"outputs that vary": halves, "no anchor": unanchored,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wrong := 0
			for seed := range uint64(*schedules / 20) {
				faults, percent := fault.Specs(fault.Draw(seed, 2, 0, 300*time.Millisecond)[:seed%3]), int(min(seed, 3))
				mishaps := func(in *runtime.Tuple, out runtime.BasicCollector) error {
					return errors.Join(failing(percent)(in, out), sum(in, out))
				}
				r := played(t, numbers(before, keyedBolt(basic("sum", "before", 2, runtime.Shuffle, mishaps)), basic("beside", "source", 1, runtime.Shuffle, failing(percent))), faults...)
				result, err1 := assertions.Verify([]string{r.Dir.Traces()}, assertions.Options{})
				total, err2 := sumIn(string(r.Dir), "sum")
				if err := errors.Join(err1, err2); err != nil {
					t.Fatal(err)
				}
				blamed := slices.ContainsFunc(result.Runs[0].Rules, func(rule assertions.Rule) bool {
					return rule.Verdict == assertions.Fail && (rule.ID == "applied-once" || rule.ID == "state-kept")
				})
				if total != sumOfAll {
					wrong++
				}
				if passed := result.Verdict == assertions.Pass; passed && total != sumOfAll || seed == 0 && !passed || blamed {
					var text strings.Builder
					_ = result.WriteText(&text)
					t.Fatalf("under %v the sum is %d of %d\n%s", faults, total, sumOfAll, &text)
				}
			}
			if (wrong == 0) != before.KeyedState { // which remembers its outputs, though the spans cannot show that
				t.Errorf("%d sums went wrong", wrong)
			}
		})
	}
}
