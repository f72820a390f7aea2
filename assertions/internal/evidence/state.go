package evidence

import "github.com/stormproof/stormproof/internal/contract"

// The words of a store, which may have none.
const (
	Awaiting  Word = contract.OutcomeAwaiting
	Matched   Word = contract.OutcomeMatched
	Unmatched Word = contract.OutcomeUnmatched
)

var (
	matches      = []Word{Awaiting, Matched, Unmatched}
	effects      = []Word{Applied, Repeated, Stale, Inherited}
	inheritances = []Word{Inherited}
)

func (d *decoder) readState() {
	d.readTask()
	switch d.draft.op {
	case Apply:
		d.draft.word = d.word(attrOutcome, effects)
		return
	case Restore:
		if d.draft.life = d.atLeast(attrLife, 0); d.has(attrOutcome) {
			d.draft.word = d.word(attrOutcome, inheritances)
		}
	case Store:
		if d.has(attrOutcome) {
			d.draft.word = d.word(attrOutcome, matches)
		}
	}
	d.keepOffset(attrRevision)
	d.keepHex(attrDigest)
}

// Revision returns that of a restore or a store.
func (r *Run) Revision(i int32) int64 { return r.Offset(i) }
