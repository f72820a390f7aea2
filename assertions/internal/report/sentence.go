package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/report/explain"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/plain"
)

const none = graph.None

const traceDigitsHidden = 24

// narrator tells spans as a story.
type narrator struct {
	rules.Teller
	clocks   explain.Clocks
	jaegerUI string
	past     *Past
}

// sentence tells what one span records.
func (t narrator) sentence(span int32) string {
	shape, who := t.Shape(span), t.At(span)
	if t.Op(span) == evidence.Skipped {
		return fmt.Sprintf("%s recorded %s as its number %d", who, t.unusable(span), t.Seq(span))
	}
	switch shape.Op {
	case evidence.Emit:
		text := fmt.Sprintf("%s emitted %s to %s", who, t.emitted(span), t.Tasks(shape.Targets))
		if why := t.WhyReplayed(span); why != "" {
			text += ", because " + why
		}
		return text
	case evidence.Transfer:
		return who + " was handed " + t.handed(span)
	case evidence.Resume, evidence.Fetch, evidence.Gone, evidence.Done, evidence.Commit:
		return t.reading(span)
	case evidence.Restore, evidence.Apply, evidence.Store:
		return t.state(span)
	case evidence.Ack:
		if shape.Word == evidence.Rejected {
			return who + also(t.CopyAt(span).Answer != span) + " rejected its copy" + t.of(span) + ": " + rules.Whole(t.TextOf(span))
		}
		return who + also(t.CopyAt(span).Answer != span) + " acked its copy" + t.of(span) + t.since(span, "getting it")
	case evidence.Fail:
		if shape.Word == evidence.Restarted {
			return "the engine failed the copy" + t.of(span) + " that " + who + " held, to restart it"
		}
		return who + also(t.CopyAt(span).Answer != span) + " failed its copy" + t.of(span) + t.since(span, "getting it") + ": " + rules.Whole(t.TextOf(span))
	case evidence.Drop:
		return fmt.Sprintf("%s dropped the copy%s for %s, saying that %s", t.Recorder(span), t.of(span), t.Task(shape.Task), rules.DropReason(shape.Word))
	case evidence.Settle:
		// The span comes before the spout hears of it, which a stuck spout never does.
		return fmt.Sprintf("at %s, %s%s %s%s", who, cmp.Or(t.Attempt(span), "a message"), also(t.EmitAt(span).Settle != span), rules.OutcomeText(shape.Word), t.since(span, "the emit"))
	case evidence.GiveUp:
		return fmt.Sprintf("%s gave up on %s: %s", who, cmp.Or(t.Attempt(span), "a message"), rules.Whole(t.TextOf(span)))
	case evidence.Error:
		return t.ErrorText(span)
	case evidence.StrayAnswer, evidence.StrayAnchor, evidence.Burst, evidence.Refusal:
		return "the engine noted of " + who + ": " + rules.Whole(t.TextOf(span))
	case evidence.Start:
		return who + " started"
	case evidence.Assign:
		own := t.AssignmentAt(span).Tasks(shape.Process)
		return who + " adopted an assignment that gave it " + t.Tasks(slices.Sorted(slices.Values(own)))
	case evidence.Stop:
		return fmt.Sprintf("%s stopped (%s)%s", who, shape.Word, t.CauseOf(span))
	}
	return fmt.Sprintf("%s recorded a span with the op %s", who, rules.Quoted(shape.Name))
}

func also(isSecond bool) string {
	if isSecond {
		return " then also"
	}
	return ""
}

// unusable keeps to what can be read of a span that the rules skip.
func (t narrator) unusable(span int32) string {
	shape := t.Shape(span)
	text := "an unusable " + rules.Quoted(shape.Name) + " span"
	if shape.Op == evidence.Emit && t.TextNumber(span) != none {
		return text + " of message " + rules.Whole(t.TextOf(span))
	}
	if attempt := t.Attempt(span); attempt != "" {
		return text + " of " + attempt
	}
	return text
}

func (t narrator) of(span int32) string {
	if attempt := t.Attempt(span); attempt != "" {
		return " of " + attempt
	}
	// The end of its trace id tells one untracked tuple from another.
	return " of trace …" + t.TraceID(span)[traceDigitsHidden:]
}

func (t narrator) emitted(emit int32) string {
	switch anchors := t.Shape(emit).Anchors; {
	case t.EmitAt(emit).IsRoot:
		text := t.Attempt(emit)
		if t.RouteOf(t.EmitAt(emit)).Component.SetsAside(t.Shape(emit).Stream) {
			text += " as a dead letter"
		}
		return text
	case anchors == 0:
		return "an untracked tuple" + t.of(emit)
	case anchors > 1:
		return fmt.Sprintf("a tuple%s, joined from %s,", t.of(emit), plain.Count(anchors, "input"))
	}
	return "a tuple" + t.of(emit)
}

func (t narrator) handed(transfer int32) string {
	text := "a copy" + t.of(transfer)
	if t.CopyAt(transfer).Transfer != transfer {
		text = "the same copy" + t.of(transfer) + " again"
	}
	if t.Shape(transfer).Word == evidence.TCP {
		text += " over TCP"
	} else {
		text += " locally"
	}
	if c := t.CopyAt(transfer); t.EmitOf(c) != nil && c.Transfer == transfer {
		if waited, known := t.clocks.Queued(c); known && waited >= time.Millisecond {
			text += ", after " + plain.Duration(waited) + " in the queue"
		}
	}
	if t.TextNumber(transfer) != none {
		text += ", with " + rules.KeyName(t.TextOf(transfer))
	}
	return text
}

// since says how long after its parent a span came, if one clock timed both.
func (t narrator) since(span int32, parentIs string) string {
	parent := t.Parent(span)
	if parent == none || t.Shape(parent).Process != t.Shape(span).Process {
		return ""
	}
	if took, timed := t.Between(parent, span); timed && took >= 0 {
		return fmt.Sprintf(", %s after %s", plain.Duration(took), parentIs)
	}
	return ""
}
