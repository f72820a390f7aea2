package runtime

import (
	"context"
	"fmt"
	"io"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// Plan is a checked topology, ready for [Start]. Later changes to the
// [Topology] do not affect it.
type Plan core.Plan

// Compile checks the topology and numbers its tasks. An error names the
// component and the setting that is wrong.
func (t *Topology) Compile() (*Plan, error) {
	var specs []layout.Spec
	makers := map[string]func() core.Code{}
	readers := map[string]string{}
	for _, spout := range t.spouts {
		if other, taken := readers[spout.Reads]; taken && spout.Reads != "" {
			message := fmt.Sprintf("the spout %q already reads %s; subscribe to that spout, or read with a position of its own", other, spout.Reads)
			return nil, &layout.Error{Path: []string{"spouts", spout.Name}, Message: message}
		}
		readers[spout.Reads] = spout.Name
		if spout.New == nil {
			return nil, &layout.Error{Path: []string{"spouts", spout.Name}, Message: "New must not be nil"}
		}
		makers[spout.Name] = func() core.Code { return spoutCode(spout.New()) }
		specs = append(specs, layout.Spec{
			Name: spout.Name, Parallelism: spout.Parallelism, Fields: spout.Fields, Streams: spout.Streams,
			Spout: true, UniqueIDs: spout.UniqueIDs || spout.Durable, Durable: spout.Durable, OwnReplay: spout.OwnReplay,
			ConcurrentAcks: spout.ConcurrentAcks, DeadLetter: spout.DeadLetter, Reads: spout.Reads,
		})
	}
	for _, bolt := range t.bolts {
		if bolt.New == nil {
			return nil, &layout.Error{Path: []string{"bolts", bolt.Name}, Message: "New must not be nil"}
		}
		makers[bolt.Name] = func() core.Code { return boltCode(bolt.New()) }
		spec := layout.Spec{
			Name: bolt.Name, Parallelism: bolt.Parallelism, Fields: bolt.Fields, Streams: bolt.Streams, Tick: bolt.Tick,
			KeyedState: bolt.KeyedState, Stateful: bolt.Stateful,
		}
		for _, in := range bolt.Inputs {
			spec.Inputs = append(spec.Inputs, layout.Input{
				From: in.From, Stream: in.Stream, Grouping: string(in.Grouping), Fields: in.Fields, Choose: in.Choose,
			})
		}
		specs = append(specs, spec)
	}
	checked, err := layout.Build(layout.Settings{
		Name: t.Name, Timeout: t.Timeout, MaxPending: t.MaxPending, MaxAttempts: t.MaxAttempts,
		OnError: string(t.OnError), Quorum: t.Quorum, RecordValues: t.RecordValues,
	}, specs)
	if err != nil {
		return nil, err
	}
	return (*Plan)(core.NewPlan(checked, makers)), nil
}

func spoutCode(spout Spout) core.Code {
	code := lifeCycle(spout)
	code.Next = func(ctx context.Context, out *core.SpoutCollector) error {
		return spout.Next(ctx, (*SpoutCollector)(out))
	}
	if listener, ok := spout.(AckListener); ok {
		code.Ack, code.Fail = listener.Ack, listener.Fail
	}
	if committer, ok := spout.(Committer); ok {
		code.Commit = commitCode(committer)
	}
	return code
}

func boltCode(bolt Bolt) core.Code {
	code := lifeCycle(bolt)
	code.Execute = func(in *core.Tuple, out *core.Collector) error {
		return bolt.Execute((*Tuple)(in), (*Collector)(out))
	}
	return code
}

func lifeCycle(component any) (code core.Code) {
	if opener, ok := component.(Opener); ok {
		code.Open = func(task *core.Task) error { return opener.Open((*Task)(task)) }
	}
	if closer, ok := component.(io.Closer); ok {
		code.Close = closer.Close
	}
	return code
}
