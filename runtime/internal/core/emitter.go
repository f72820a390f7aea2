package core

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/arena"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/runtime/internal/grouping"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// Output is what a task asks to emit.
type Output struct {
	Stream string
	Values []any
	Task   int
}

// outgoing is a checked Output. Its values are encoded once, so that neither the
// sender nor any receiver can change what another receiver sees.
type outgoing struct {
	stream  *layout.Stream
	payload []byte
	direct  int
	lineage *cargo.Lineage // or nil
}

// emitter is the sending half of a spout or a bolt.
type emitter struct {
	task *Task
	// keySalt is the same in all workers of a run, and in no other run.
	keySalt uint64

	// Guarded by the slot's lock.
	revoked  bool
	choosers [][]grouping.Chooser // by position in Outputs and in Subscriptions
	isLocal  func(task int) bool
	// spare is the unused rest of the memory that payloads are cut from.
	spare    []byte
	lineages arena.Arena[cargo.Lineage]
	// Scratch for the emit in progress.
	targets  []int
	backward []bool
	edges    []uint64
	branches []uint64 // if it has a lineage
	ticket   *uint64
	event    tracing.Emit
}

func (w *Core) newEmitter(s *slot) emitter {
	e := emitter{task: w.newTask(s), keySalt: xxhash.Sum64String(w.config.Run), isLocal: w.isLocal, ticket: new(uint64)}
	for _, stream := range s.component.Outputs {
		var choosers []grouping.Chooser
		for _, sub := range stream.Subscriptions {
			claim := grouping.Subscription{Kind: sub.Grouping, Tasks: sub.To.Tasks, Fields: sub.Key, Choose: sub.Choose}
			if sub.To.KeyedState {
				claim.Ticket = e.ticket
			}
			chooser := grouping.New(claim)
			if wrap := w.config.Parts.Chooser; wrap != nil {
				chooser = wrap(sub, chooser)
			}
			choosers = append(choosers, chooser)
		}
		e.choosers = append(e.choosers, choosers)
	}
	return e
}

// prepare is called under the slot's lock.
func (e *emitter) prepare(o Output) (out outgoing, err error) {
	component := e.task.slot.component
	out = outgoing{stream: component.Output(o.Stream), direct: o.Task}
	switch stream := out.stream; {
	case stream == nil:
		name := strings.Clone(o.Stream) // keeps o, with its values, off the heap
		if name == "" {
			name = layout.DefaultStream
		}
		return out, errors.New(suggest.Unknown("stream", name, component.OutputNames()))
	case len(o.Values) != len(stream.Fields):
		return out, fmt.Errorf("%d values for stream %q, whose fields are %q", len(o.Values), stream.Name, stream.Fields)
	case o.Task == 0 && len(stream.DirectTasks) > 0:
		return out, fmt.Errorf("stream %q has direct subscribers, so an emit must name one of tasks %v", stream.Name, stream.DirectTasks)
	case o.Task != 0 && !slices.Contains(stream.DirectTasks, o.Task):
		return out, fmt.Errorf("task %d is no direct subscriber of stream %q", o.Task, stream.Name)
	}
	const leastSpare, chunk = 128, 1024
	if cap(e.spare) < leastSpare {
		e.spare = make([]byte, 0, chunk)
	}
	if out.payload, err = values.Append(e.spare, o.Values); len(out.payload) <= cap(e.spare) {
		e.spare, out.payload = out.payload[len(out.payload):], slices.Clip(out.payload)
	}
	return out, err
}

// refuse names the task in an emit's error, and logs it in case the task does not.
func (e *emitter) refuse(err error) error {
	if errors.Is(err, ErrStopped) {
		return err
	}
	e.task.log.Error().Err(err).Msg("emit refused")
	return fmt.Errorf("%s cannot emit: %w", e.task.Component(), err)
}

// lockRunning takes the slot's lock at a moment when the task may emit.
func (e *emitter) lockRunning() error {
	for {
		e.task.core.pause.Pass()
		e.task.slot.mu.Lock()
		revoked, resumed := e.revoked, e.task.core.resumed
		if !revoked && resumed == nil {
			return nil
		}
		e.task.slot.mu.Unlock()
		if revoked {
			return ErrStopped
		}
		select {
		case <-resumed:
		case <-e.task.ctx.Done():
		}
	}
}

// route chooses the targets of a tuple in so many trees, and an edge for each
// copy. It returns the XOR of the edges.
func (e *emitter) route(out *outgoing, trees int) (edges uint64, err error) {
	if err := checkSize(out, trees); err != nil {
		return 0, err
	}
	e.targets, e.backward, e.edges, e.branches, *e.ticket = e.targets[:0], e.backward[:0], e.edges[:0], e.branches[:0], out.lineage.Ticket()
	for i, chooser := range e.choosers[out.stream.Index-out.stream.From.Outputs[0].Index] {
		if e.targets, err = chooser.Choose(e.targets, out.payload, out.direct, e.isLocal); err != nil {
			return 0, err
		}
		for len(e.edges) < len(e.targets) {
			edge, sub := max(rand.Uint64(), 1), &out.stream.Subscriptions[i]
			if out.lineage != nil {
				e.branches = append(e.branches, sub.BranchTo(e.targets[len(e.edges)]))
			}
			e.backward, e.edges = append(e.backward, sub.ClosesCycle), append(e.edges, edge)
			edges ^= edge
		}
	}
	return edges, nil
}

func checkSize(out *outgoing, trees int) error {
	if size := cargo.Size(out.payload, trees); size > cargo.MaxSize {
		return fmt.Errorf("a tuple of %d bytes is over the limit of %d", size, cargo.MaxSize)
	}
	return nil
}

// record completes e.event with the emit that was just routed, and records it.
func (e *emitter) record(out *outgoing) tracing.Span {
	s, event := e.task.slot, &e.event
	event.Task, event.Stream, event.Targets, event.Digest = s.id, out.stream.Name, e.targets, xxhash.Sum64(out.payload)
	if e.task.core.config.RecordValues {
		event.Values = values.AppendJSON(event.Values[:0], out.payload)
	}
	s.progress.Emitted++
	return s.spans.Emit(*event)
}

// dispatch adds the copies of the emit that was just recorded to the batch.
func (e *emitter) dispatch(out *outgoing, emit tracing.Span, trees []acker.Tree, chosen *[]int) {
	c := cargo.Copy{Source: e.task.ID(), Stream: out.stream.Index, Emit: emit, Trees: trees, Payload: out.payload}
	for i, target := range e.targets {
		c.Target, c.Edge, c.Lineage = target, e.edges[i], nil
		if out.lineage != nil && e.branches[i] != 0 {
			c.Lineage = e.descend(out.lineage, e.branches[i])
		}
		e.task.slot.addCopy(&c, e.backward[i])
	}
	if chosen != nil {
		*chosen = slices.Clone(e.targets)
	}
}

// unlockAndPay ends an emit, and waits while a receiver is far behind.
func (e *emitter) unlockAndPay(err error) error {
	owed := e.task.slot.debt()
	if e.task.slot.mu.Unlock(); owed != nil {
		e.pay(owed)
	}
	if err != nil {
		return e.refuse(err)
	}
	return nil
}

func (e *emitter) pay(owed *debt) {
	if owed.flooded != 0 {
		e.task.abort(fmt.Errorf("a cycle grows without bound: more than %d copies, or as many KiB, wait for %s task %d",
			credit.CycleLimit, e.task.core.layout.ComponentOf(owed.flooded).Name, owed.flooded))
	}
	for _, window := range owed.windows {
		e.task.waiting.Add(1)
		e.task.creditor.Store(int32(window.task))
		window.Wait(e.task.ctx)
		e.task.creditor.Store(0)
		e.task.waiting.Add(-1)
	}
}
