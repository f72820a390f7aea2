package rules

import "github.com/stormproof/stormproof/assertions/internal/evidence"

// checkInherited is applied-once for the messages whose first attempt was in an earlier run. Only the stores speak of that.
func (p *pass) checkInherited(bolt *evidence.Component) {
	if p.Closing() {
		return
	}
	type saying struct {
		task int64
		word evidence.Word
	}
	said := map[saying]bool{}
	for shape, n := range p.Tallies() {
		if shape.Op == evidence.Store && n > 0 {
			said[saying{shape.Task, shape.Word}] = true
		}
	}
	for _, task := range bolt.Tasks {
		on, restore, why := basis{doubt: DoubtUnmatched}, int32(none), ""
		if lives := p.Lives[task]; len(lives) > 0 {
			restore = lives[0].Restore
		}
		switch {
		case said[saying{task, evidence.Unmatched}]:
			on, why = on.at(restore), "an earlier run left work unfinished, which did not come again as it was, or could not be known again. It may count twice"
		case said[saying{task, evidence.Awaiting}] && !said[saying{task, evidence.Matched}]:
			why = "it has tuples of messages that an earlier run left unfinished, and some have not come again as they were"
		default:
			continue
		}
		p.report(on, func() Finding {
			return found(spans(restore), "the state of %s is in doubt: %s", p.Task(task), why)
		})
	}
}
