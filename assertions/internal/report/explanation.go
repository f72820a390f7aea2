package report

import "time"

// Step is one span of a finding's witness, told as a sentence.
type Step struct {
	Text    string `json:"text"`
	TraceID string `json:"trace_id"`
	SpanID  string `json:"span_id"`
	// Link opens the span in Jaeger, if Options.JaegerUI is set.
	Link string `json:"link,omitempty"`
}

// Latency sums up some durations. Count and Max are exact, and a percentile is
// within 2% of the true one. The zero Latency means that nothing could be timed.
type Latency struct {
	Count int           `json:"count"`
	P50   time.Duration `json:"p50_ns"`
	P99   time.Duration `json:"p99_ns"`
	Max   time.Duration `json:"max_ns"`
}

// Spout counts the messages of one spout, over all its tasks.
type Spout struct {
	Component string `json:"component"`
	Messages  int    `json:"messages"`
	// Replays counts the attempts after each message's first.
	Replays int `json:"replays"`
	// Duplicates counts the attempts whose every copy was acked by its bolt,
	// whatever the spout heard, after each message's first such attempt.
	// Account.Repeats also counts the work that was done twice in part.
	Duplicates int `json:"duplicates"`
	// ToAck runs from an attempt's emit until the spout heard that it was acked.
	ToAck Latency `json:"to_ack,omitzero"`
}

// Setback counts the trees that failed or timed out for one cause at one bolt.
// Each such tree is in exactly one Setback.
type Setback struct {
	// Outcome is "failed" or "timed_out".
	Outcome string `json:"outcome"`
	// Cause is what became of the copy that stopped the tree: "failed", "restarted",
	// "dropped", "undelivered", "held" (never answered), "crashed" or
	// "interrupted" (with its worker or task), or "queued" or "slow" (acked too
	// late, mostly for that reason). With no such copy it is "uncounted" (all
	// was acked in time), "early" (before the timeout), "blocked" (the same, for a
	// coarse timer behind a spout that blocked) or "unknown".
	Cause string `json:"cause"`
	// Component is the bolt that the copy was for, if that is known, or the spout that blocked.
	Component string `json:"component"`
	Count     int    `json:"count"`
	// Meaning says all this in words.
	Meaning string `json:"meaning"`
	// Queued and InBolt are as in Task, for those copies.
	Queued Latency `json:"queued,omitzero"`
	InBolt Latency `json:"in_bolt,omitzero"`
	// Findings are the first few.
	Findings []Finding `json:"findings"`
}

// Hint is a guess at why the evidence decides nothing, and what to do about it.
type Hint struct {
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}
