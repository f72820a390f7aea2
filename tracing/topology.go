package tracing

// Topology is the description that every process records as it starts. It
// holds the values in effect, and must be the same in every process of a run.
type Topology struct {
	Name string `json:"name"`
	// TimeoutMS is how long a tree may take, in milliseconds. 0 is no limit.
	TimeoutMS int64 `json:"timeout_ms"`
	// MaxPending is the most unsettled roots of one spout task. 0 is no limit.
	MaxPending int         `json:"max_pending"`
	Components []Component `json:"components"`
}

// Component describes a spout or a bolt.
type Component struct {
	ID string `json:"id"`
	// Kind is "spout", "bolt", or "consumer" for a reader that has no tuples and stands alone.
	Kind string `json:"kind"`
	// UniqueIDs marks a spout for which one id is one message, in all its tasks.
	UniqueIDs bool `json:"unique_ids,omitempty"`
	// Durable marks a spout whose ids are unique, and that replays unacked
	// messages after its task has moved, restarted or crashed.
	Durable bool `json:"durable,omitempty"`
	// OwnReplay marks a spout to which the engine leaves the replays.
	OwnReplay bool `json:"own_replay,omitempty"`
	// DeadLetter is the stream on which a spout sets messages aside.
	DeadLetter string `json:"dead_letter,omitempty"`
	// KeyedState marks a bolt whose state the engine stores, with [Recorder.Restore] and the like.
	KeyedState bool `json:"keyed_state,omitempty"`
	// Stateful marks a bolt that keeps state of its own, which its task loses when it moves or restarts.
	Stateful bool  `json:"stateful,omitempty"`
	Tasks    []int `json:"tasks"`
	// Streams gives the field names of each stream that the component emits on.
	Streams map[string][]string `json:"streams"`
	Inputs  []Input             `json:"inputs,omitempty"`
}

// Input describes a bolt's subscription to a stream.
type Input struct {
	From     string   `json:"from"`
	Stream   string   `json:"stream"`
	Grouping string   `json:"grouping"`
	Fields   []string `json:"fields,omitempty"`
}
