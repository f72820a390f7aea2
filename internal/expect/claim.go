// Package expect reads a user's own claims about a run, which
// docs/expectations.md describes. The verifier judges them.
package expect

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/stormproof/stormproof/internal/setting"
)

// The kinds of claim, each named by its key.
const (
	Count   = "count"
	Values  = "values"
	Latency = "latency"
	Every   = "every"
)

// The things that a claim can be about.
const (
	Message   = "message"
	Messages  = "messages"
	Roots     = "roots"
	Replays   = "replays"
	Acked     = "acked"
	Failed    = "failed"
	TimedOut  = "timed_out"
	Abandoned = "abandoned"
	GivenUp   = "given_up"
	Rejected  = "rejected"
	Owed      = "owed"
	Pending   = "pending"
	Emits     = "emits"
	Transfers = "transfers"
	Acks      = "acks"
	Fails     = "fails"
	Drops     = "drops"
	Repeats   = "repeats"
	Errors    = "errors"
	Tasks     = "tasks"
	Workers   = "workers"
	Crashes   = "crashes"
	Aborts    = "aborts"
	Faults    = "faults"
)

// Scope is what a thing belongs to, which decides how it can be selected.
type Scope int

// The scopes.
const (
	OfRun       Scope = iota
	OfWorker          // can be selected by worker
	OfTask            // also by component and task
	OfEmit            // also by stream and values
	OfSpoutEmit       // the same, of spouts only
	OfCopy            // also by sender and transport, of bolts only
	OfBolt            // can be selected by component alone
)

// ScopeOf returns the scope of one of the things.
func ScopeOf(thing string) Scope {
	switch thing {
	case Faults:
		return OfRun
	case Workers, Crashes, Aborts:
		return OfWorker
	case Errors, Tasks:
		return OfTask
	case Repeats:
		return OfBolt
	case Emits:
		return OfEmit
	case Transfers, Acks, Fails, Drops:
		return OfCopy
	}
	return OfSpoutEmit
}

// List is claims in their author's order.
type List struct {
	claims []Claim
	// At is where it was read from, unless it was joined.
	At setting.Value
}

// Join returns the claims of both lists, either of which may be nil.
func Join(a, b *List) *List { return &List{claims: slices.Concat(a.Claims(), b.Claims())} }

// Claims returns the claims of a list, which may be nil.
func (l *List) Claims() []Claim {
	if l == nil {
		return nil
	}
	return l.claims
}

// NeedValues reports whether any claim can be judged only from recorded values.
func (l *List) NeedValues() bool { return slices.ContainsFunc(l.Claims(), Claim.NeedsValues) }

// Claim is one expectation.
type Claim struct {
	Name        string
	Kind, Thing string
	Selection

	// A count holds for each task, worker or component if Per says so. Nil is no bound.
	Per                     string
	AtLeast, AtMost, Spread *int

	// A claim on values is on Field, or else on whole tuples. Nil is no such claim.
	Field                  string
	Exactly, Include, Only *Set

	// FoundIn is a file that lists what a store holds, as it was typed. With Once, no value may be there too often.
	FoundIn string
	Once    bool

	// Reaches is the bolt that every message must get to.
	Reaches string

	// A latency's Percentile is at most Within.
	Percentile float64
	Within     time.Duration

	at setting.Value
}

// Refusal words a mistake under one of the claim's keys, with its file and line.
func (c Claim) Refusal(key, problem string) error {
	return errors.New(c.at.At(key).Remark("%s", problem))
}

// FoundInPath returns where FoundIn is: a relative path starts at the folder of the claim's own file.
func (c Claim) FoundInPath() string {
	if filepath.IsAbs(c.FoundIn) {
		return c.FoundIn
	}
	return filepath.Join(filepath.Dir(c.at.File()), c.FoundIn)
}

// Selection narrows a claim. A zero field selects all.
type Selection struct {
	Component, Worker       string
	Task                    int64
	Stream, From, Transport string
	Where                   []Match
}

// Match is a field and its value, as [Canonical] JSON.
type Match struct{ Field, Value string }

// NeedsValues reports whether the claim can be judged only from recorded values.
func (c Claim) NeedsValues() bool { return c.Kind == Values || len(c.Where) > 0 }
