// Package layout checks a topology, numbers its tasks and wires its streams.
package layout

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/stormproof/stormproof/tracing"
)

// DefaultStream is the stream meant by an empty name.
const DefaultStream = "default"

// The values of Settings.OnError.
const (
	FailTuple   = "fail"
	RestartTask = "restart"
	StopRun     = "stop"
)

// Settings hold for a whole topology. runtime.Topology explains them.
type Settings struct {
	Name         string
	Timeout      time.Duration
	MaxPending   int
	MaxAttempts  int
	OnError      string
	Quorum       int
	RecordValues bool
}

// Spec is a component as its author gave it.
type Spec struct {
	Name               string
	Spout              bool
	Durable, OwnReplay bool
	UniqueIDs          bool
	ConcurrentAcks     bool
	KeyedState         bool
	Stateful           bool
	Reads              string
	DeadLetter         string
	Parallelism        int
	Tick               time.Duration
	Fields             []string
	Streams            map[string][]string
	Inputs             []Input
}

// Input is a subscription as its author gave it.
type Input struct {
	From, Stream, Grouping string
	Fields                 []string
	Choose                 func(values []any, tasks []int) []int
}

// Layout is a checked topology. It never changes.
type Layout struct {
	Settings
	Components []*Component // in byte order of their names
	Streams    []*Stream    // by Stream.Index
	byTask     []*Component
	nameBytes  int
}

// Component is a checked Spec, with defaults filled in.
type Component struct {
	Spec
	Tasks   []int
	Outputs []*Stream
	// DeadLetters is the stream that DeadLetter names, or nil.
	DeadLetters *Stream
	// FeedsState says that some of its tuples can reach a bolt with keyed state.
	FeedsState bool
}

// Stream is one component's named output.
type Stream struct {
	Index         int
	Name          string
	From          *Component
	Fields        []string
	Subscriptions []Subscription
	DirectTasks   []int
	FeedsState    bool
}

// Subscription is one bolt's claim on a whole stream.
type Subscription struct {
	Input
	To *Component
	// Key is the position of each of Input.Fields in the stream.
	Key []int
	// ClosesCycle marks an edge that leads back upstream. Every cycle has one.
	ClosesCycle bool
	branch      uint64
}

// TaskCount is also the highest task id.
func (l *Layout) TaskCount() int { return len(l.byTask) - 1 }

// ComponentOf returns a task's component, or nil if there is no such task.
func (l *Layout) ComponentOf(task int) *Component {
	if task < 0 || task >= len(l.byTask) {
		return nil
	}
	return l.byTask[task]
}

// ComponentNames lists the components.
func (l *Layout) ComponentNames() (names []string) {
	for _, c := range l.Components {
		names = append(names, c.Name)
	}
	return names
}

// Output returns the named stream, or nil if the component declares none such.
func (c *Component) Output(name string) *Stream {
	if name == "" {
		name = DefaultStream
	}
	for _, stream := range c.Outputs {
		if stream.Name == name {
			return stream
		}
	}
	return nil
}

// OutputNames lists the component's streams.
func (c *Component) OutputNames() []string {
	names := make([]string, len(c.Outputs))
	for i, stream := range c.Outputs {
		names[i] = stream.Name
	}
	return names
}

// SubscriptionOf returns a bolt's subscription to the stream, or nil.
func (s *Stream) SubscriptionOf(bolt *Component) *Subscription {
	for i := range s.Subscriptions {
		if s.Subscriptions[i].To == bolt {
			return &s.Subscriptions[i]
		}
	}
	return nil
}

// Describe returns the topology as the trace contract records it.
func (l *Layout) Describe() tracing.Topology {
	t := tracing.Topology{Name: l.Name, TimeoutMS: l.Timeout.Milliseconds(), MaxPending: l.MaxPending}
	for _, c := range l.Components {
		described := tracing.Component{
			ID: c.Name, Kind: "bolt", Tasks: slices.Clone(c.Tasks), Streams: map[string][]string{},
			UniqueIDs: c.UniqueIDs, Durable: c.Durable, OwnReplay: c.OwnReplay, DeadLetter: c.DeadLetter,
			KeyedState: c.KeyedState, Stateful: c.Stateful,
		}
		if c.Spout {
			described.Kind = "spout"
		}
		for _, stream := range c.Outputs {
			described.Streams[stream.Name] = append([]string{}, stream.Fields...)
		}
		for _, in := range c.Inputs {
			described.Inputs = append(described.Inputs,
				tracing.Input{From: in.From, Stream: in.Stream, Grouping: in.Grouping, Fields: in.Fields})
		}
		t.Components = append(t.Components, described)
	}
	return t
}

// Fingerprint is equal for workers that may run together. variant stands for
// whatever else decides what the components do, such as their options.
func (l *Layout) Fingerprint(variant string) string {
	text, _ := json.Marshal([]any{l.Describe(), l.Settings, variant}) // plain data cannot fail
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}
