package core

import (
	"context"
	"encoding/binary"
	"sync"

	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// Tuple is a copy in a bolt's hands. runtime.Tuple explains its methods.
type Tuple struct {
	owner    *Collector
	stream   *layout.Stream
	source   int
	transfer tracing.Span

	// The payload is decoded when the bolt first asks, which many never do.
	payload  []byte
	decoding sync.Once
	values   []any

	// Guarded by the slot's lock.
	anchor   acker.Anchor
	state    tupleState
	lastEmit uint64 // to count an anchor once that an emit names twice
	holding
}

type tupleState uint8

const (
	unanswered tupleState = iota
	answered
	// forfeited is failed by the runtime after an error. The bolt does not know,
	// so its own answer or anchor is no misuse, and is passed over.
	forfeited
)

var tickStream = &layout.Stream{
	Name: "__tick", Fields: []string{"rate_secs"}, From: &layout.Component{Spec: layout.Spec{Name: "__system"}},
}

func (c *Collector) newTick() *Tuple {
	period := c.task.slot.component.Tick.Seconds()
	tick := &Tuple{owner: c, stream: tickStream, source: -1, values: []any{period}}
	if whole := int64(period); float64(whole) == period {
		tick.values[0] = whole
	}
	return tick
}

func (t *Tuple) Values() []any {
	t.decoding.Do(func() {
		if !t.IsTick() {
			t.values, t.payload = values.DecodeChecked(t.payload), nil // it was encoded here, or checked on arrival
		}
	})
	return t.values
}

func (t *Tuple) Fields() []string { return t.stream.Fields }
func (t *Tuple) Source() string   { return t.stream.From.Name }
func (t *Tuple) SourceTask() int  { return t.source }
func (t *Tuple) Stream() string   { return t.stream.Name }
func (t *Tuple) IsTick() bool     { return t.stream == tickStream }

func (t *Tuple) Context() context.Context {
	if t.IsTick() {
		return t.owner.task.ctx
	}
	span := trace.SpanContextConfig{TraceID: t.transfer.Trace, TraceFlags: trace.FlagsSampled}
	binary.BigEndian.PutUint64(span.SpanID[:], t.transfer.ID)
	return t.owner.task.spans.Under(t.owner.task.ctx, trace.NewSpanContext(span))
}
