package runtime_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

func basic(name string, inputs []runtime.Input, f runtime.BasicFunc) runtime.BoltSpec {
	return bolt(name, inputs, f.Execute)
}

func TestBasicBoltAnchorsAcksAndFails(t *testing.T) {
	t.Parallel()
	var tries atomic.Int64
	result := clustertest.Run(t, topologyOf(countTo(1),
		basic("both ways", from("source"), func(_ *runtime.Tuple, out runtime.BasicCollector) error {
			_, err := out.Send(runtime.Output{Values: []any{1}})
			return errors.Join(err, out.Emit(2))
		}),
		basic("picky", from("both ways"), func(*runtime.Tuple, runtime.BasicCollector) error {
			if tries.Add(1) == 2 {
				return errors.New("not yet")
			}
			return nil
		})), 2).MustPass()
	equal(t, "failed roots", result.Totals.Failed, 1)
	equal(t, "acked roots", result.Totals.Acked, 1)
}

func TestFieldGivesTheValueOrNamesTheField(t *testing.T) {
	t.Parallel()
	var said notes[string]
	note := func(value any, err error) { said.add(fmt.Sprint(value, " ", err)) }
	clustertest.Run(t, topologyOf(fed(7, nil).spec("source"), basic("reader", from("source"), func(in *runtime.Tuple, _ runtime.BasicCollector) error {
		note(runtime.Field[int](in, "v"))
		note(runtime.Field[any](in, "v"))
		if in.Values()[0] != nil {
			note(runtime.Field[int64](in, "v"))
			note(runtime.Field[float64](in, "v"))
			note(runtime.Field[bool](in, "v"))
			note(runtime.Field[int](in, "V"))
		}
		return nil
	})), 1).MustPass()
	same(t, "fields", said.all(), "7 <nil>", "7 <nil>", "7 <nil>", "7 <nil>",
		`false stream "default" of source: field "v" holds int64, not bool`,
		`0 stream "default" of source: unknown field "V"; did you mean "v"?`,
		`0 stream "default" of source: field "v" holds null, not int`, "<nil> <nil>")
}

// Storm's testResetTimeout: a held tuple whose timeout is renewed outlives one,
// emitted after it, that is ignored.
func TestStormResetTimeout(t *testing.T) {
	t.Parallel()
	source := fed("held", "ignored")
	var held *runtime.Tuple
	patient := bolt("patient", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		switch {
		case in.Values()[0] == "held":
			held = in
		case held != nil && len(source.failed.all()) > 0:
			out.Ack(held)
			held = nil
		default:
			out.ExtendTimeout(held)
		}
		return nil
	})
	patient.Tick = 20 * time.Millisecond
	topology := topologyOf(source.spec("source"), patient)
	topology.Timeout, topology.MaxAttempts = 1500*time.Millisecond, 1
	clustertest.Run(t, topology, 2).MustPass("nothing-lost", "given-up", "unanswered", "overdue")
	same(t, "acked", source.acked.all(), "1")
	same(t, "failed", source.failed.all(), "2")
}
