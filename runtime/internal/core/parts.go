package core

import (
	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/grouping"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/tracing"
)

// Parts can wrap or replace the parts that a worker is built from. Each function
// is called as its part is made, and may be nil. The core records what the
// parts then do, right or wrong.
type Parts struct {
	// Chooser is one sender's grouping for one subscription. It runs under the sender's lock.
	Chooser func(layout.Subscription, grouping.Chooser) grouping.Chooser
	// Queue is the way into one bolt task's inbox. drop records that a copy is given up.
	Queue func(q Queue, drop func(Arrival, tracing.DropReason)) Queue
	// Acker holds one spout task's roots. It runs under that task's lock.
	Acker func(Acker) Acker
	// Policy is how one spout task treats its messages.
	Policy func(Policy) Policy
	// Store keeps one task's keyed state, for one life of the task.
	Store func(keyed.Store) keyed.Store
	// Local says whether this process runs a task that is assigned to another, given whether it does now.
	Local func(task int, running bool) bool
}

// Queue takes copies for a bolt's task, from any goroutine. It must not block.
type Queue interface {
	Push(Arrival)
}

// Acker is an [acker.Table]. Times are nanoseconds since 1970.
type Acker interface {
	Add(*acker.Root)
	Apply(acker.Answer) *acker.Root
	Renew(id uint64, deadline int64)
	// Expire is also called with math.MaxInt64, until it returns nil, to abandon all roots.
	Expire(now int64) *acker.Root
	NextDeadline() (int64, bool)
}

// Policy is what the topology says of a spout's messages.
type Policy struct {
	MaxPending int
	// Replay is false if a message whose root was not acked is handed back to the spout.
	Replay bool
}

// wrapped returns part, through wrap if there is one.
func wrapped[T any](part T, wrap func(T) T) T {
	if wrap == nil {
		return part
	}
	return wrap(part)
}
