package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// The groupings that the rules treat in a way of their own.
const (
	Fields         = "fields"
	PartialKey     = "partial_key"
	All            = "all"
	Global         = "global"
	Direct         = "direct"
	LocalOrShuffle = "local_or_shuffle"
	Custom         = "custom"
)

var groupings = []string{"shuffle", "none", Fields, PartialKey, All, Global, Direct, LocalOrShuffle, Custom}

// Topology is the value of tuple.topology.
type Topology struct {
	Name       string       `json:"name"`
	TimeoutMS  float64      `json:"timeout_ms"`
	MaxPending float64      `json:"max_pending"`
	Components []*Component `json:"components"`

	byTask      map[int64]*Component
	subscribers map[streamID][]*Subscription
	// canonical is the same for texts that parse to the same JSON, but for the limits, which a rebalance may change.
	canonical string
}

type streamID struct{ component, stream string }

// Component is a spout, a bolt or a consumer.
type Component struct {
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	Durable bool   `json:"durable"`
	// UniqueIDs is a spout's promise that one id is one message, in all its tasks.
	UniqueIDs bool `json:"unique_ids"`
	// OwnReplay says that the engine leaves replays to the spout.
	OwnReplay bool `json:"own_replay"`
	// DeadLetter is the stream on which a spout sets messages aside, if any.
	DeadLetter string `json:"dead_letter"`
	// KeyedState says that the engine keeps a bolt's state, and Stateful that the bolt keeps some of its own.
	KeyedState bool `json:"keyed_state"`
	Stateful   bool `json:"stateful"`
	// Tasks are in rising order.
	Tasks   []int64             `json:"tasks"`
	Streams map[string][]string `json:"streams"`
	Inputs  []*Subscription     `json:"inputs"`
	// Number is the component's position in the topology.
	Number int32 `json:"-"`
}

// IsSpout is false for a nil Component.
func (c *Component) IsSpout() bool { return c != nil && c.Kind == "spout" }

// IsBolt is false for a nil Component.
func (c *Component) IsBolt() bool { return c != nil && c.Kind == "bolt" }

// IsConsumer is false for a nil Component.
func (c *Component) IsConsumer() bool { return c != nil && c.Kind == "consumer" }

// HasKeyedState is false for a nil Component.
func (c *Component) HasKeyedState() bool { return c.IsBolt() && c.KeyedState }

// HasOwnState is false for a nil Component.
func (c *Component) HasOwnState() bool { return c.IsBolt() && c.Stateful }

// HasState reports whether a bolt has state of either kind.
func (c *Component) HasState() bool { return c.HasKeyedState() || c.HasOwnState() }

// SetsAside reports whether the stream is a spout's dead-letter stream.
func (c *Component) SetsAside(stream string) bool {
	return c.IsSpout() && c.DeadLetter != "" && c.DeadLetter == stream
}

// Input returns the subscription to a stream, or nil, as it does for a nil Component.
func (c *Component) Input(from *Component, stream string) *Subscription {
	if c == nil {
		return nil
	}
	for _, input := range c.Inputs {
		if input.From == from.ID && input.Stream == stream {
			return input
		}
	}
	return nil
}

// Subscription is one input of a bolt.
type Subscription struct {
	From     string     `json:"from"`
	Stream   string     `json:"stream"`
	Grouping string     `json:"grouping"`
	Bolt     *Component `json:"-"`
	// Number counts the subscriptions of the topology from 0.
	Number int32 `json:"-"`
}

// IsKeyed reports whether transfers carry a key. It is false for a nil Subscription.
func (s *Subscription) IsKeyed() bool {
	return s != nil && (s.Grouping == Fields || s.Grouping == PartialKey)
}

// Component returns the component of a task, or nil, as it does for a nil Topology.
func (t *Topology) Component(task int64) *Component {
	if t == nil {
		return nil
	}
	return t.byTask[task]
}

// Subscribers returns the subscriptions to one of a component's streams.
func (t *Topology) Subscribers(from *Component, stream string) []*Subscription {
	return t.subscribers[streamID{from.ID, stream}]
}

// WithState returns the bolts that have state, of which a nil Topology has none.
func (t *Topology) WithState() []*Component {
	if t == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Components), func(c *Component) bool { return !c.HasState() })
}

// Upstream reports, by Number, from which components streams lead to a bolt.
func (t *Topology) Upstream(bolt *Component) []bool {
	leads := make([]bool, len(t.Components))
	for queue := []*Component{bolt}; len(queue) > 0; queue = queue[1:] {
		for _, from := range t.Components {
			if !leads[from.Number] && slices.ContainsFunc(queue[0].Inputs, func(s *Subscription) bool { return s.From == from.ID }) {
				leads[from.Number], queue = true, append(queue, from)
			}
		}
	}
	return leads
}

// Timeout returns the time that a tree may take, or 0 for no limit.
func (t *Topology) Timeout() time.Duration {
	// The bound, over a century, lets a caller double the result.
	return time.Duration(min(t.TimeoutMS*float64(time.Millisecond), math.MaxInt64/4))
}

func parseTopology(text []byte) (*Topology, error) {
	var parsed any
	if err := json.Unmarshal(text, &parsed); err != nil {
		return nil, fmt.Errorf("it is not JSON (%w)", err)
	}
	if object, ok := parsed.(map[string]any); ok {
		delete(object, "timeout_ms")
		delete(object, "max_pending")
		components, _ := object["components"].([]any)
		for _, component := range components {
			// That goes without saying, as it does in version 1, whose runs a newer worker may resume.
			if keys, _ := component.(map[string]any); keys["durable"] == true {
				delete(keys, "unique_ids")
			}
		}
	}
	canonical, err := json.Marshal(parsed)
	if err != nil {
		return nil, err
	}
	t := &Topology{canonical: string(canonical), byTask: map[int64]*Component{}, subscribers: map[streamID][]*Subscription{}}
	if err := json.Unmarshal(text, t); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return nil, fmt.Errorf("%s has the wrong type", wrong.Field)
		}
		return nil, errors.New("it is not a JSON object")
	}
	if t.Components == nil || slices.Contains(t.Components, nil) {
		return nil, errors.New("it has no list of components")
	}
	if t.TimeoutMS < 0 || t.MaxPending < 0 {
		return nil, errors.New("timeout_ms or max_pending is negative")
	}
	if err := t.indexTasks(); err != nil {
		return nil, err
	}
	return t, t.indexSubscriptions()
}

func (t *Topology) indexTasks() error {
	ids := map[string]bool{}
	for number, c := range t.Components {
		if !c.IsSpout() && !c.IsBolt() && (!c.IsConsumer() || len(t.Components) > 1) {
			return fmt.Errorf("component %.40q is neither a spout nor a bolt, nor a consumer that stands alone", c.ID)
		}
		if ids[c.ID] {
			return fmt.Errorf("two components are named %.40q", c.ID)
		}
		ids[c.ID], c.Number = true, int32(number)
		slices.Sort(c.Tasks)
		for _, task := range c.Tasks {
			if t.byTask[task] != nil {
				return fmt.Errorf("task %d is in it twice", task)
			}
			t.byTask[task] = c
		}
	}
	return nil
}

func (t *Topology) indexSubscriptions() error {
	var number int32
	for _, c := range t.Components {
		for _, input := range c.Inputs {
			if input == nil || !slices.Contains(groupings, input.Grouping) {
				return fmt.Errorf("an input of %.40q has no known grouping", c.ID)
			}
			stream := streamID{input.From, input.Stream}
			others := t.subscribers[stream]
			if len(others) > 0 && others[len(others)-1].Bolt == c {
				return fmt.Errorf("%.40q subscribes to one stream of %.40q twice", c.ID, input.From)
			}
			input.Bolt, input.Number = c, number
			t.subscribers[stream] = append(others, input)
			number++
		}
	}
	return nil
}
