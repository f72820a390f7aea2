package runtime_test

// The scenarios of Apache Storm's own tests of groupings and transport, under
// their names there.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

// tally notes "value count" for each input, counting within each task.
func tally(seen *notes[string], key func(*runtime.Tuple) string) func(*runtime.Task) runtime.BoltFunc {
	return func(*runtime.Task) runtime.BoltFunc {
		counts := map[string]int{}
		return func(in *runtime.Tuple, out *runtime.Collector) error {
			counts[key(in)]++
			seen.add(fmt.Sprint(key(in), " ", counts[key(in)]))
			return relay(1)(in, out)
		}
	}
}

func byValue(in *runtime.Tuple) string { return fmt.Sprintf("%s", in.Values()[0]) }
func altogether(*runtime.Tuple) string { return "all" }

func grouped(source string, grouping runtime.Grouping, fields ...string) []runtime.Input {
	return []runtime.Input{{From: source, Grouping: grouping, Fields: fields}}
}

// copiesPerTask returns how many copies each task of a component got.
func copiesPerTask(result clustertest.Result, component string) (copies []int) {
	for _, task := range result.Tasks {
		if task.Component == component {
			copies = append(copies, task.Copies)
		}
	}
	return copies
}

func TestStormBasicTopology(t *testing.T) {
	t.Parallel()
	var words, direct, chained notes[string]
	clustertest.Run(t, topologyOf(fed("ash", "elm", "oak", "ash").spec("source"),
		boltOf("words", 4, grouped("source", runtime.Fields, "v"), tally(&words, byValue)),
		boltOf("direct", 2, grouped("source", runtime.Global), tally(&direct, altogether)),
		boltOf("chained", 2, grouped("words", runtime.Global), tally(&chained, altogether))), 4).MustPass()
	same(t, "word counts", sorted(words.all()), "ash 1", "ash 2", "elm 1", "oak 1")
	same(t, "global counts", direct.all(), "all 1", "all 2", "all 3", "all 4")
	same(t, "global counts of the counts", chained.all(), "all 1", "all 2", "all 3", "all 4")
}

func TestStormMultiTasksPerCluster(t *testing.T) {
	t.Parallel()
	var indices notes[string]
	clustertest.Run(t, topologyOf(fed("a").spec("source"),
		boltOf("all", 6, grouped("source", runtime.All), func(task *runtime.Task) runtime.BoltFunc {
			return func(in *runtime.Tuple, out *runtime.Collector) error {
				indices.add(fmt.Sprint(task.Index(), "/", task.Parallelism()))
				return ack(in, out)
			}
		})), 3).MustPass()
	same(t, "task indices", sorted(indices.all()), "0/6", "1/6", "2/6", "3/6", "4/6", "5/6")
}

func TestStormValidateTopologyStructure(t *testing.T) {
	for want, input := range map[string]runtime.Input{
		`bolts.b.inputs.0.from: unknown component "sorce"; did you mean "source"?`:   {From: "sorce"},
		`bolts.b.inputs.0.stream: unknown stream "defualt"; did you mean "default"?`: {From: "source", Stream: "defualt"},
		`bolts.b.inputs.0.fields.0: unknown field "nothing"`:                         {From: "source", Grouping: runtime.Fields, Fields: []string{"nothing"}},
	} {
		_, err := topologyOf(countTo(1), bolt("b", []runtime.Input{input}, ack)).Compile()
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStormShuffle(t *testing.T) {
	t.Parallel()
	sink := bolt("sink", from("source"), ack)
	sink.Parallelism = 2
	result := clustertest.Run(t, topologyOf(countTo(100_000), sink), 2).MustPass()
	same(t, "copies per task", copiesPerTask(result, "sink"), 50_000, 50_000)
}

func TestStormFieldGrouping(t *testing.T) {
	t.Parallel()
	source := runtime.SpoutSpec{Name: "source", Fields: oneField, Parallelism: 4, New: func() runtime.Spout {
		var keys []any
		for range 6 {
			keys = append(keys, []byte("a"), []byte("b"))
		}
		return fed(keys...)
	}}
	var counts notes[string]
	clustertest.Run(t, topologyOf(source, boltOf("count", 6, grouped("source", runtime.Fields, "v"), tally(&counts, byValue))), 4).MustPass()
	var want []string
	for n := 1; n <= 24; n++ {
		want = append(want, fmt.Sprint("a ", n), fmt.Sprint("b ", n))
	}
	same(t, "counts", sorted(counts.all()), sorted(want)...)
}

func TestStormCustomGroupings(t *testing.T) {
	t.Parallel()
	first := func(name string, count int) runtime.BoltSpec {
		choose := func(_ []any, tasks []int) []int { return tasks[:count] }
		spec := bolt(name, []runtime.Input{{From: "source", Grouping: runtime.Custom, Choose: choose}}, ack)
		spec.Parallelism = 4
		return spec
	}
	result := clustertest.Run(t, topologyOf(fed("a", "b").spec("source"), first("two", 2), first("three", 3)), 2).MustPass()
	same(t, "copies for two", copiesPerTask(result, "two"), 2, 2, 0, 0)
	same(t, "copies for three", copiesPerTask(result, "three"), 2, 2, 2, 0)
}

// Storm's testLocalTransport and testRemoteTransportWithManyTasksInReceivingExecutor.
func TestStormTransport(t *testing.T) {
	t.Parallel()
	for _, tasks := range []int{6, 10} {
		var seen notes[any]
		sink := bolt("sink", from("source"), noting(&seen))
		sink.Parallelism = tasks
		result := clustertest.Run(t, topologyOf(countTo(24), sink), 2).MustPass()
		equal(t, "results", len(seen.all()), 24)
		local, tcp := 0, 0
		for _, task := range result.Tasks {
			local, tcp = local+task.Local, tcp+task.TCP
		}
		if local == 0 || tcp == 0 {
			t.Errorf("%d copies went by queue and %d by TCP; want both", local, tcp)
		}
	}
}
