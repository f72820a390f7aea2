package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var noLoss = Rule{
	ID: "no-loss", Unit: "copy",
	Text:    "none was lost; each reached its task",
	Idle:    "no copy was sent",
	Meaning: "Each copy reaches its task, or the engine records that it dropped it.",
	Matters: "An untracked tuple is gone for good, and a tracked one costs a timeout and a replay.",
	Causes:  "A full queue or a closed socket that discards in silence; a reconnection that forgets what was in flight.",
	Fault:   "The engine's. Copies in flight when their sender crashed are excused.",
	check: func(p *pass) {
		if p.Lacking(evidence.LacksDrops) {
			p.Idle = "the engine cannot record drops, so a lost copy cannot be told from a dropped one"
			return
		}
		// overtakers has, for a missing copy, the next of its channel that was transferred.
		overtakers, missing := map[*graph.Copy]*graph.Copy{}, make([][]*graph.Copy, p.Channels)
		for c := range p.Whole().Copies() {
			if waiting := &missing[p.LegOf(c).Channel]; c.Transfer != none {
				for ; len(*waiting) > 0; *waiting = (*waiting)[1:] {
					overtakers[(*waiting)[0]] = c
				}
			} else if !c.Dropped {
				*waiting = append(*waiting, c)
			}
		}
		for c := range p.Copies() {
			switch {
			case c.Transfer != none:
				p.Checked++
			case c.Dropped:
				p.Checked++
				p.Text = "none vanished; each reached its task, or its drop was recorded"
			default:
				p.checkMissingCopy(c, overtakers[c])
			}
		}
	},
}

func (p *pass) checkMissingCopy(c, next *graph.Copy) {
	leg, emit := p.LegOf(c), p.EmitOf(c).Span
	// Without a host the channel is not known: the later copy may have gone elsewhere.
	overtaken := leg.Host != nil && next != nil
	if leg.Route.Process.State == evidence.Lost && !overtaken {
		p.excuse("in flight when their sender crashed")
		return
	}
	p.Checked++
	on := absentFrom(leg.Route.Process, leg.Host)
	if overtaken {
		on = dagger.at(next.Transfer)
	} else if p.Lacking(evidence.LacksRouting) {
		on = absentFromAny
	}
	p.report(on, func() Finding {
		const lost = "%s has no record of arriving or of being dropped"
		if overtaken {
			return found(spans(emit, p.EmitOf(next).Span, next.Transfer), lost+", though a later copy between the same two tasks arrived", p.CopyOf(c))
		}
		return found(spans(emit), lost, p.CopyOf(c))
	})
}
