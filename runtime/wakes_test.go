package runtime_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
)

// A busy task puts off waking its receivers. Each burst here ends in code that
// waits for them, so the run ends only if they are woken all the same.
func TestATaskThatBlocksAfterABurstHoldsNothingBack(t *testing.T) {
	t.Parallel()
	const bursts, size = 20, 10
	relayed, sunk := make(chan struct{}, size), make(chan struct{}, 1)
	source := spout("source", oneField, func(_ context.Context, out *runtime.SpoutCollector) error {
		for n := range bursts * size {
			if err := out.Emit(strconv.Itoa(n), n); err != nil {
				return err
			}
			for i := 0; n%size == size-1 && i < size; i++ {
				<-relayed
			}
		}
		return runtime.ErrExhausted
	})
	relay := bolt("relay", from("source"), func(in *runtime.Tuple, out *runtime.Collector) error {
		if err := out.Emit(in, 0); err != nil {
			return err
		}
		<-sunk
		relayed <- struct{}{}
		return ack(in, out)
	})
	sink := bolt("sink", from("relay"), func(in *runtime.Tuple, out *runtime.Collector) error {
		sunk <- struct{}{}
		return ack(in, out)
	})
	clustertest.Run(t, topologyOf(source, relay, sink), 1).MustPass()
}

// tallying counts its own messages in flight.
type tallying struct {
	counting
	open int64
	most *atomic.Int64
}

func (s *tallying) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	err := s.counting.Next(ctx, out)
	if err == nil {
		s.open++
		s.most.Store(max(s.most.Load(), s.open))
	}
	return err
}

func (s *tallying) Ack(string)  { s.open-- }
func (s *tallying) Fail(string) { s.open-- }

func TestASpoutHearsOfRoomBeforeItIsAskedToFillIt(t *testing.T) {
	t.Parallel()
	var most atomic.Int64
	source := runtime.SpoutSpec{Name: "source", Fields: oneField, New: func() runtime.Spout {
		return &tallying{counting: counting{limit: 5000}, most: &most}
	}}
	topology := topologyOf(source, bolt("sink", from("source"), ack))
	topology.MaxPending = 200
	clustertest.Run(t, topology, 1).MustPass()
	if most.Load() > 200 {
		t.Errorf("by its own count the spout had %d messages in flight", most.Load())
	}
}
