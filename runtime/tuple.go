package runtime

import (
	"context"

	"github.com/stormproof/stormproof/runtime/internal/core"
)

// Tuple is one copy of an emitted tuple, as a bolt receives it.
type Tuple core.Tuple

// Values returns the values, in the order of [Tuple.Fields]. They belong to
// this copy alone.
func (t *Tuple) Values() []any { return (*core.Tuple)(t).Values() }

// Task returns the task that was handed the tuple.
func (t *Tuple) Task() *Task { return (*Task)((*core.Tuple)(t).Task()) }

// Fields returns the names of the values. The caller must not change them.
func (t *Tuple) Fields() []string { return (*core.Tuple)(t).Fields() }

// Source returns the name of the component that emitted the tuple.
func (t *Tuple) Source() string { return (*core.Tuple)(t).Source() }

// SourceTask returns the id of the task that emitted the tuple.
func (t *Tuple) SourceTask() int { return (*core.Tuple)(t).SourceTask() }

// Stream returns the name of the stream that the tuple came on.
func (t *Tuple) Stream() string { return (*core.Tuple)(t).Stream() }

// IsTick reports whether this is a tick: see [BoltSpec.Tick]. As in Storm, a tick
// comes from task -1 of "__system" on stream "__tick", and holds the period in
// seconds. Answering it or anchoring to it does nothing.
func (t *Tuple) IsTick() bool { return (*core.Tuple)(t).IsTick() }

// Context carries the tuple's transfer span, and ends when the task stops. A
// span started under it is a child of the transfer: see [Task.TracerProvider].
func (t *Tuple) Context() context.Context { return (*core.Tuple)(t).Context() }
