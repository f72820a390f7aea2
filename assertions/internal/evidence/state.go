package evidence

var (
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
	}
	d.keepOffset(attrRevision)
	d.keepHex(attrDigest)
}

// Revision returns that of a restore or a store.
func (r *Run) Revision(i int32) int64 { return r.Offset(i) }
