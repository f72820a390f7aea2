package core

import (
	"context"
	"encoding/binary"
	"sync/atomic"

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
	transfer tracing.Span

	// The payload is decoded when the bolt first asks, which many never do.
	payload []byte
	decoded atomic.Pointer[decoded]

	// Guarded by the slot's lock, but for source.
	anchor   acker.Anchor
	trail    *trail   // nil unless it has a lineage, or its bolt has keyed state
	holding  *holding // nil unless it is in its owner's holdings
	lastEmit uint64   // to count an anchor once that an emit names twice
	source   int32
	state    tupleState
}

// decoded is a tuple's values, in one allocation if they are few.
type decoded struct {
	values []any
	few    [2]any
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
	content := &decoded{values: []any{period}}
	if whole := int64(period); float64(whole) == period {
		content.values[0] = whole
	}
	tick := &Tuple{owner: c, stream: tickStream, source: -1}
	tick.decoded.Store(content)
	return tick
}

func (t *Tuple) Values() []any {
	if content := t.decoded.Load(); content != nil {
		return content.values
	}
	t.owner.decoding.Lock()
	defer t.owner.decoding.Unlock()
	content := t.decoded.Load()
	if content == nil {
		content = new(decoded)
		content.values, t.payload = values.DecodeChecked(content.few[:], t.payload), nil // it was encoded here, or checked on arrival
		t.decoded.Store(content)
	}
	return content.values
}

func (t *Tuple) Task() *Task      { return t.owner.task }
func (t *Tuple) Fields() []string { return t.stream.Fields }
func (t *Tuple) Source() string   { return t.stream.From.Name }
func (t *Tuple) SourceTask() int  { return int(t.source) }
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
