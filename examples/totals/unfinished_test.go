package main

import (
	"errors"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/kafka"
	"github.com/stormproof/stormproof/runtime/runtimetest"
	"github.com/stormproof/stormproof/runtime/window"
)

// way leads from the orders to a state that counts them. turn is 0 in the first run, and then 1.
type way func(pre *runtime.BoltSpec, in *runtime.Input, turn int)

func each(do func(in *runtime.Tuple, out runtime.BasicCollector) error) func() runtime.Bolt {
	return func() runtime.Bolt { return runtime.BasicFunc(do) }
}

type unanchored struct{}

// Execute also sends a tuple in the tree, whose output holds the commit back.
func (unanchored) Execute(in *runtime.Tuple, out *runtime.Collector) error {
	defer out.Ack(in)
	return errors.Join(out.Emit(nil, 0, 1), out.Emit(in, 0, 0))
}

var unmatchable = map[string]way{
	"join": func(pre *runtime.BoltSpec, _ *runtime.Input, _ int) {
		*pre = window.Bolt(*pre, window.Spec{Count: 4, Idle: 100 * time.Millisecond}, func(w window.Window) error { return w.Emit(0, len(w.Tuples)) })
	},
	"unanchored": func(pre *runtime.BoltSpec, _ *runtime.Input, _ int) {
		pre.New = func() runtime.Bolt { return unanchored{} }
	},
	"key": func(pre *runtime.BoltSpec, in *runtime.Input, turn int) {
		pre.New = each(func(in *runtime.Tuple, out runtime.BasicCollector) error {
			return out.Emit(in.Values()[1].(string)+"!"[:turn], 1)
		})
		in.Grouping, in.Fields = runtime.Fields, []string{"key"}
	},
	"value": func(pre *runtime.BoltSpec, _ *runtime.Input, turn int) {
		pre.New = each(func(_ *runtime.Tuple, out runtime.BasicCollector) error { return out.Emit(turn, 1) })
	},
	"custom": func(_ *runtime.BoltSpec, in *runtime.Input, turn int) {
		in.Grouping, in.Choose = runtime.Custom, func(_ []any, tasks []int) []int { return tasks[turn:][:1] }
	},
	"direct": func(pre *runtime.BoltSpec, in *runtime.Input, turn int) {
		pre.New = each(func(in *runtime.Tuple, out runtime.BasicCollector) error {
			_, err := out.Send(runtime.Output{Values: []any{0, 1}, Task: in.Task().DirectTasks("")[turn]})
			return err
		})
		in.Grouping = runtime.Direct
	},
}

func (s *shop) counting(by way, turn int) *runtime.Topology {
	pre, in := runtime.BoltSpec{
		Name: "pre", Fields: []string{"key", "orders"}, Inputs: []runtime.Input{{From: "orders"}},
		New: each(func(_ *runtime.Tuple, out runtime.BasicCollector) error { return out.Emit(0, 1) }),
	}, runtime.Input{From: "pre"}
	by(&pre, &in, turn)
	topology := runtime.NewTopology("counting")
	topology.AddSpout(kafka.Spout("orders", kafka.Source{Cluster: s.Cluster(), Topic: "orders", Group: s.group, UntilEnd: true}))
	topology.AddBolt(pre)
	topology.AddBolt(runtime.BoltSpec{
		Name: "count", KeyedState: true, Parallelism: 2, Fields: []string{"key", "value"}, Inputs: []runtime.Input{in},
		New: each(func(in *runtime.Tuple, out runtime.BasicCollector) error {
			counts := runtime.StateOf[int, int64](in.Task(), "counts")
			n, _ := counts.Get(in.Task().Index())
			counts.Put(in.Task().Index(), n+in.Values()[1].(int64))
			return out.Emit("a", "b")
		}),
	})
	topology.AddBolt(kafka.Bolt("totals", kafka.Sink{Cluster: s.Cluster(), Topic: s.output}, runtime.Input{From: "count"}))
	return topology
}

func counted(folder string) (sum int64) {
	counts, _ := runtime.ReadState[int, int64](folder, "count", "counts")
	for _, n := range counts {
		sum += n
	}
	return sum
}

// leaveUnfinished returns the folder of a run that has counted 40 orders, and committed none.
func (s *shop) leaveUnfinished(t *testing.T, by way) string {
	s.order(40)
	stuck := *s
	stuck.output = "missing"
	worker, err := start(t, stuck.counting(by, 0), "")
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); counted(worker.Dir()) < 40 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	worker.Abort("it is stuck")
	_ = worker.Wait()
	return worker.Dir()
}

func TestReplayThatCannotBeMatchedAcrossRunsNeverPasses(t *testing.T) {
	t.Parallel()
	for name, by := range unmatchable {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t)
			folder := s.leaveUnfinished(t, by)
			for _, which := range []string{"next run", "run after that"} {
				worker, err := start(t, s.counting(by, 1), folder)
				if err != nil || worker.Wait() != nil {
					t.Fatal("the run did not finish: ", err)
				}
				folder = worker.Dir()
				result, err := assertions.Verify([]string{folder}, assertions.Options{})
				if err != nil || result.Verdict != assertions.Inconclusive {
					t.Fatalf("the %s counted %d of 40: and is not inconclusive (%v)", which, counted(folder), err)
				}
			}
			s.order(40)
			runtimetest.Run(t, s.counting(by, 1), runtimetest.Options{StateFrom: folder, StateAsIs: true, Allow: []string{"starved", "unanchored"}})
		})
	}
}

func TestReplayThatIsMatchedAcrossRunsPasses(t *testing.T) {
	t.Parallel()
	for name, by := range map[string]way{
		"shuffle": func(*runtime.BoltSpec, *runtime.Input, int) {},
		"keyed join": func(pre *runtime.BoltSpec, in *runtime.Input, turn int) {
			pre.KeyedState = true
			unmatchable["join"](pre, in, turn)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t)
			earlier := s.leaveUnfinished(t, by)
			s.order(40)
			if got := counted(runtimetest.Run(t, s.counting(by, 1), runtimetest.Options{StateFrom: earlier}).Folder()); got != 80 {
				t.Errorf("it counted %d of 80", got)
			}
		})
	}
}

func TestKeyedJoinSendsOnWhatAnEarlierRunLeft(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	stored := make(chan struct{})
	join := func(pre *runtime.BoltSpec, in *runtime.Input, turn int) {
		pre.KeyedState = true
		unmatchable["join"](pre, in, turn)
		once := sync.OnceFunc(func() { close(stored) })
		in.Grouping, in.Choose = runtime.Custom, func(_ []any, tasks []int) []int {
			if turn == 0 { // the output is stored by now, and goes nowhere
				once()
				panic("not yet")
			}
			return tasks[:1]
		}
	}
	s.order(40)
	worker, err := start(t, s.counting(join, 0), "")
	if err != nil {
		t.Fatal(err)
	}
	<-stored
	worker.Abort("it is stuck")
	_ = worker.Wait()
	later := runtimetest.Run(t, s.counting(join, 1), runtimetest.Options{StateFrom: worker.Dir(), Allow: []string{"starved"}})
	if got := counted(later.Folder()); got != 40 {
		t.Errorf("it counted %d of 40", got)
	}
}

func TestJoinGoesOnFromARunThatFinished(t *testing.T) {
	t.Parallel()
	s, folder := openShop(t), ""
	for range 3 {
		s.order(40)
		folder = runtimetest.Run(t, s.counting(unmatchable["join"], 0), runtimetest.Options{StateFrom: folder}).Folder()
	}
	if got := counted(folder); got != 120 {
		t.Errorf("it counted %d of 120", got)
	}
}

func TestStateAsIsDoesWithoutRecords(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.order(20)
	older, before := s.goOn(t, ""), maps.Clone(s.want)
	s.order(20)
	s.goOn(t, older)
	for earlier, want := range map[string]map[string]total{older: before, "": {}} {
		s.Produce(orders(20, want)...)
		folder := runtimetest.Run(t, s.topology(), runtimetest.Options{StateFrom: earlier, StateAsIs: true}).Folder()
		s.Produce(orders(20, want)...)
		awaitState(t, runtimetest.Run(t, s.topology(), runtimetest.Options{StateFrom: folder}).Folder(), want)
	}
}

func TestEmptyStateBeginsAtALogStartAboveZero(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.order(20)
	client, err := kgo.NewClient(kgo.SeedBrokers(s.Cluster().Brokers...), kgo.Dialer(s.Cluster().Dial))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	var ends kadm.Offsets
	for partition, end := range s.Ends("orders") {
		ends.AddOffset("orders", partition, end, -1)
	}
	if _, err := kadm.NewClient(client).DeleteRecords(t.Context(), ends); err != nil {
		t.Fatal(err)
	}
	clear(s.want)
	s.order(20)
	s.goOn(t, "")
}
