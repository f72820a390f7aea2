package rules

import (
	"fmt"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

var atLeastOnce = Rule{
	ID: "at-least-once", Unit: "message", NeedsTopology: true,
	Text:    "each was acked in the end",
	Idle:    "no emit had a message id",
	Meaning: "When a run finishes, the engine has replayed each message until it was acked or given up on record.",
	Matters: "This is the engine's promise that no message is lost in silence. Whether any was lost at all is for nothing-lost to say.",
	Causes:  "A failed or timed-out message that is never replayed; a run that ends while a replay is owed.",
	Fault:   "The engine's, or that of a durable spout which resumed too late. A spout that does its own replays is left out.",
	check: func(p *pass) {
		if !p.Finished() && !p.Closing() {
			p.Checked, p.Excused, p.Excuse, p.Idle = 0, 0, "", "the sources did not run out, so replays may still have been to come"
			return
		}
		for message := range p.Messages() {
			if spout := p.spoutOf(message); message.Acked && spout != nil && spout.OwnReplay {
				p.excuse(ownReplays)
			} else if message.Acked {
				p.Checked++
			} else if excuse := p.whyNoReplayIsOwed(message); excuse != "" {
				p.excuse(excuse)
				p.unacked++
			} else if !p.Closing() {
				p.Checked++
				p.report(dagger, func() Finding { return p.notReplayed(message) })
			}
		}
		if p.unacked > 0 {
			p.Idle = fmt.Sprintf("it leaves out %s, %s", plain.Count(p.Excused, "message"), p.Excuse)
		}
	},
}

const ownReplays = "of a spout that does its own replays"

// whyNoReplayIsOwed is "" if the engine should have seen an unacked message through.
func (p *pass) whyNoReplayIsOwed(message *graph.Message) string {
	switch spout := p.spoutOf(message); {
	case message.GivenUp:
		return "given up on record"
	case spout != nil && spout.OwnReplay:
		return ownReplays
	case !message.Done && p.FateOf(message) == graph.Rejected:
		return "rejected by its spout"
	case (spout == nil || !spout.Durable) && p.ForgetsAfter(message.LastRoot):
		return "of a spout that is not durable and that moved, crashed or restarted"
	case p.HasLookAlike(message), message.Done && !p.HasUniqueIDs(spout) && p.Shape(message.LastRoot).Process.Version == 1:
		return "perhaps replayed under another id or by another task"
	}
	return ""
}

func (p *pass) spoutOf(message *graph.Message) *evidence.Component {
	return p.RouteOf(p.EmitAt(message.LastRoot)).Component
}

// lastAttempt tells how a message's last attempt ended, and goes on with more.
func (p *pass) lastAttempt(message *graph.Message, more string) Finding {
	ending, shownBy := p.Ending(p.EmitAt(message.LastRoot))
	return found(shownBy, "the last attempt by %s %s%s", p.At(message.LastRoot), ending, more)
}

// notReplayed is for a message that a finished run left behind.
func (p *pass) notReplayed(message *graph.Message) Finding {
	switch spout, attempts := p.spoutOf(message), len(p.AttemptsOf(message.LastRoot)); {
	case (spout == nil || !spout.Durable) && p.ForgetsAfter(message.LastRoot):
		return p.lastAttempt(message, ". The spout is not durable, and forgot the message when it crashed, moved or restarted").by(Spout)
	case spout != nil && spout.Durable && p.ForgetsAfter(message.LastRoot):
		return p.lastAttempt(message, ". The spout is declared durable, and did not send it again after it had crashed, moved or restarted").by(Spout)
	case spout != nil && spout.OwnReplay && attempts > 1:
		return p.lastAttempt(message, ". The spout does its own replays, and stopped after "+plain.Count(attempts, "attempt")).by(Nobody)
	case spout != nil && spout.OwnReplay:
		return p.lastAttempt(message, ". The spout does its own replays, and no later emit has the message's id or its values").by(Spout)
	case p.Shape(message.LastRoot).Process.Version == 1:
		return p.lastAttempt(message, ". The run finished with no replay, which was the spout's to make if it does its own, and else the engine's").by(Nobody)
	}
	return p.lastAttempt(message, ". The run finished with the message neither replayed nor given up")
}
