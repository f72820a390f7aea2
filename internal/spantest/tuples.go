package spantest

import (
	"fmt"
	"math/big"
)

// Emit emits on the default stream, with no message id and no anchor.
func (p *Process) Emit(task int, targets ...int) *Span {
	s := p.Record("emit", nil).Set("task", task).Set("stream", "default").Set("targets", targets)
	return s.Set("digest", fmt.Sprintf("%016x", s.ID))
}

// Message makes an emit a root.
func (s *Span) Message(id string) *Span { return s.Set("message_id", id) }

// Anchor anchors an emit to transfers.
func (s *Span) Anchor(transfers ...*Span) *Span {
	s.Trace, s.Parent, s.Links = transfers[0].Trace, transfers[0].ID, transfers[1:]
	return s.Set("anchors", len(transfers))
}

// Transfer hands a copy to a task, with the true digest and transport.
func (p *Process) Transfer(emit *Span, task int) *Span {
	transport := "tcp"
	if emit.Process == p.ID {
		transport = "local"
	}
	return p.Record("transfer", emit).Set("task", task).Set("transport", transport).Set("digest", emit.Attributes["digest"])
}

// Drop gives a copy up.
func (p *Process) Drop(emit *Span, task int, reason string) *Span {
	return p.Record("drop", emit).Set("task", task).Set("reason", reason)
}

func (p *Process) sameTask(op string, parent *Span) *Span {
	return p.Record(op, parent).Set("task", parent.Attributes["task"])
}

// Ack acks a transfer.
func (p *Process) Ack(transfer *Span) *Span { return p.sameTask("ack", transfer) }

// Fail fails a transfer.
func (p *Process) Fail(transfer *Span) *Span { return p.sameTask("fail", transfer).Set("reason", "no") }

// GiveUp ends the replays of a root's message.
func (p *Process) GiveUp(root *Span) *Span {
	return p.sameTask("give_up", root).Set("reason", "max_attempts")
}

// Settle settles a root whose acker has counted these acks, each once for every path to it.
func (p *Process) Settle(root *Span, outcome string, counted ...*Span) *Span {
	s := p.sameTask("settle", root).Set("outcome", outcome)
	if outcome != "acked" && outcome != "timed_out" {
		return s
	}
	sum := new(big.Int)
	for _, ack := range counted {
		sum.Add(sum, new(big.Int).SetUint64(ack.ID))
	}
	return s.Set("receipt", fmt.Sprintf("%016x", sum.Mod(sum, big.NewInt(1<<61-1))))
}
