package tracing

import "github.com/stormproof/stormproof/internal/contract"

// Revision is a task's keyed state at one point.
type Revision struct {
	// Number counts the stores that led to it. A new state has 0.
	Number int64
	// Digest is any 64-bit hash of all keys and values.
	Digest uint64
}

// Effect is what a copy did to its task's keyed state.
type Effect string

// The effects. All but the first change nothing.
const (
	Applied   Effect = contract.OutcomeApplied
	Repeated  Effect = contract.OutcomeRepeated  // the state has it from another attempt
	Stale     Effect = contract.OutcomeStale     // its source has finished its message
	Inherited Effect = contract.OutcomeInherited // the state has it from an earlier run
)

// Match says how a state stands with the replays of what an earlier run left unfinished. It is empty if there was nothing.
type Match string

// The matches.
const (
	Awaiting  Match = contract.OutcomeAwaiting  // some tuples that it has from that run are yet to come again
	Matched   Match = contract.OutcomeMatched   // all have, with the same values
	Unmatched Match = contract.OutcomeUnmatched // it may have some twice, or in another form
)

// Restore records that a task goes on from a revision. life is higher than that of every owner
// before it. inherited says that the revision is an earlier run's.
func (p *pen) Restore(task int, life int64, from Revision, inherited bool) {
	v := variant{op: opRestore, task: task}
	if inherited {
		v.label = contract.OutcomeInherited
	}
	p.begin(&v, noParent, 0, from.Digest)
	p.number(keyLife, life)
	p.number(keyRevision, from.Number)
	p.end()
}

// Apply records what a copy that is to be acked did to the state. An [Applied] one is in the task's next store.
func (p *pen) Apply(task int, transfer Span, effect Effect) {
	p.begin(&variant{op: opApply, task: task, label: string(effect)}, &transfer, transfer.End, 0)
	p.end()
}

// Store records that a revision is about to be stored. Flush before it is.
func (p *pen) Store(task int, revision Revision, match Match) {
	p.begin(&variant{op: opStore, task: task, label: string(match)}, noParent, 0, revision.Digest)
	p.number(keyRevision, revision.Number)
	p.end()
}
