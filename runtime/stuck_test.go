package runtime_test

import (
	"context"
	"regexp"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

// deaf emits two messages, and then stays in Ack.
type deaf struct {
	feeder
	release <-chan struct{}
}

func (d *deaf) Ack(string) { <-d.release }

func (d *deaf) Next(_ context.Context, out *runtime.SpoutCollector) error {
	_, _ = out.Emit("1", 1), out.Emit("2", 2)
	return runtime.ErrExhausted
}

func TestAbortNamesTheTaskThatIsStuckAndNotThoseThatWaitForIt(t *testing.T) {
	t.Parallel()
	release := t.Context().Done()
	for want, topology := range map[string]*runtime.Topology{
		`2\|stuck in Execute for [\d.]+s`: topologyOf(countTo(0), bolt("relay", from("source"), relay(2000)),
			bolt("sink", from("relay"), func(*runtime.Tuple, *runtime.Collector) error { <-release; return nil })),
		`2\|stuck in Ack for [\d.]+s, with 1 outcome that it has not heard`: topologyOf(
			runtime.SpoutSpec{Name: "source", Fields: oneField, New: func() runtime.Spout { return &deaf{release: release} }},
			bolt("sink", from("source"), ack)),
	} {
		cluster := clustertest.Start(t, clustertest.Compile(t, topology), 2, func(c *engine.Config) { c.DrainTime = 2500 * time.Millisecond })
		clustertest.Await(t, "two tuples", func() bool { return cluster.Progress().Transferred >= 2 })
		cluster.Workers[0].Drain()
		result := cluster.Wait()
		mustAbort(t, result, " was stuck in ")
		if errors := result.Recorded(contract.OpError, contract.AttrTask, contract.AttrReason); len(errors) != 1 || !regexp.MustCompile("^"+want+"$").MatchString(errors[0]) {
			t.Errorf("the errors are %q, want %s", errors, want)
		}
	}
}
