package runtime_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

func TestEveryReceiverGetsItsOwnValues(t *testing.T) {
	t.Parallel()
	want := []any{nil, true, int64(-7), 2.5, "žluť", []byte{0, 255}, map[string]any{"k": []any{int64(1)}}, strings.Repeat("x", 1<<20)}
	var seen notes[bool]
	vandal := bolt("vandal", grouped("source", runtime.All), func(in *runtime.Tuple, out *runtime.Collector) error {
		got := in.Values()[0].([]any)
		seen.add(reflect.DeepEqual(got, want))
		got[5].([]byte)[0]++
		clear(got[6].(map[string]any))
		return ack(in, out)
	})
	vandal.Parallelism = 4
	clustertest.Run(t, topologyOf(fed(want).spec("source"), vandal), 2).MustPass()
	same(t, "values were whole", seen.all(), true, true, true, true)
}

func TestNamedAndDirectStreams(t *testing.T) {
	t.Parallel()
	var seen notes[string]
	receiver := func(task *runtime.Task) runtime.BoltFunc {
		return func(in *runtime.Tuple, out *runtime.Collector) error {
			seen.add(fmt.Sprint(task.Component(), task.ID(), " ", in.Source(), in.SourceTask(), " ", in.Stream(), in.Fields(), in.Values()))
			return ack(in, out)
		}
	}
	source := spout("source", nil, func(_ context.Context, out *runtime.SpoutCollector) error {
		tasks, _ := out.Send(runtime.Message{ID: "1", Stream: "aimed", Values: []any{1}, Task: 2})
		same(t, "targets", tasks, 2, 3)
		_, _ = out.Send(runtime.Message{ID: "2", Stream: "pairs", Values: []any{2, 3}})
		return runtime.ErrExhausted
	})
	source.Streams = map[string][]string{"aimed": {"a"}, "pairs": {"b", "c"}}
	clustertest.Run(t, topologyOf(source,
		boltOf("aim", 2, []runtime.Input{{From: "source", Stream: "aimed", Grouping: runtime.Direct}}, receiver),
		boltOf("both", 1, []runtime.Input{{From: "source", Stream: "aimed"}, {From: "source", Stream: "pairs"}}, receiver)), 2).MustPass()
	same(t, "inputs", sorted(seen.all()), "aim2 source4 aimed[a] [1]", "both3 source4 aimed[a] [1]", "both3 source4 pairs[b c] [2 3]")
}

func TestWrongEmitIsAnErrorToItsTask(t *testing.T) {
	t.Parallel()
	source := spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		for want, message := range map[string]runtime.Message{
			`unknown stream "defalt"; did you mean "default"?`: {Stream: "defalt", Values: []any{1}},
			`2 values for stream "default"`:                    {Values: []any{1, 2}},
			`task 1 is no direct subscriber`:                   {Values: []any{1}, Task: 1},
			`must name one of tasks [1]`:                       {Stream: "aimed", Values: []any{1}},
			`chan int`:                                         {Values: []any{make(chan int)}},
			`over the limit of 16777216`:                       {ID: "big", Values: []any{make([]byte, 16<<20)}},
		} {
			if _, err := out.Send(message); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "source ") {
				t.Errorf("got %v, want an error with the component and %s", err, want)
			}
		}
		if err := out.Emit("largest", make([]byte, 16<<20-100)); err != nil {
			return err
		}
		return runtime.ErrExhausted
	})
	source.Streams = map[string][]string{"aimed": oneField}
	inputs := []runtime.Input{{From: "source"}, {From: "source", Stream: "aimed", Grouping: runtime.Direct}}
	equal(t, "emits", clustertest.Run(t, topologyOf(source, bolt("sink", inputs, ack)), 2).MustPass().Totals.Emits, 1)
}
