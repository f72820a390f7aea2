package tracing

import "github.com/stormproof/stormproof/internal/contract"

// Emit records an emit, before any copy is queued. An anchored emit is a child
// of its first anchor and links to the others; any other starts a new trace.
func (p *pen) Emit(e Emit) Span {
	v, parent := variant{op: opEmit, task: e.Task, label: e.Stream}, noParent
	if e.From != nil {
		v.partition = e.From.partition
	}
	if len(e.Anchors) > 0 {
		parent = &e.Anchors[0]
	}
	p.begin(&v, parent, 0, e.Digest)
	p.add(attr{key: keyTargets, numbers: e.Targets})
	if len(e.Anchors) > 0 {
		p.number(keyAnchors, int64(len(e.Anchors)))
		for i := 1; i < len(e.Anchors); i++ {
			p.link(&e.Anchors[i])
		}
	} else if p.link(&e.Previous); e.Origin.IsValid() {
		origin := spanOf(e.Origin, 0)
		p.link(&origin)
	}
	if e.MessageID != "" {
		p.text(keyMessageID, distinct(e.MessageID))
	}
	if e.Attempt != 0 {
		p.number(keyAttempt, int64(e.Attempt))
	}
	if len(e.Values) > 0 {
		p.text(keyValues, readable(borrow(e.Values)))
	}
	if e.From != nil {
		p.number(keyOffset, e.Offset)
	}
	return p.end()
}

// Transfer records that a copy is being handed to its bolt.
func (p *pen) Transfer(t Transfer) Span {
	transport := transportTCP
	if t.Local {
		transport = transportLocal
	}
	p.begin(&variant{op: opTransfer, task: t.Task, source: t.Source, label: transport}, &t.Emit, t.Emit.End, t.Digest)
	if len(t.Key) > 0 {
		p.text(keyKey, distinct(borrow(t.Key)))
	}
	return p.end()
}

// Ack records a bolt's ack of a copy, a repeated one too. The span's id is the
// ack's share of the receipt.
func (p *pen) Ack(task int, transfer Span) Span {
	p.begin(&variant{op: opAck, task: task}, &transfer, transfer.End, 0)
	return p.end()
}

// Reject is [Recorder.Ack] for a copy that the bolt sets aside on purpose.
func (p *pen) Reject(task int, transfer Span, reason string) Span {
	return p.record(variant{op: opAck, task: task, label: contract.OutcomeRejected}, &transfer, transfer.End, reasonAttr(reason))
}

// Fail records a bolt's failing of a copy, a repeated one too.
func (p *pen) Fail(task int, transfer Span, reason string) {
	p.record(variant{op: opFail, task: task}, &transfer, transfer.End, reasonAttr(reason))
}

// Drop records that the copy of emit for the target task is given up.
func (p *pen) Drop(task int, emit Span, reason DropReason) {
	p.record(variant{op: opDrop, task: task, label: string(reason)}, &emit, emit.End)
}

// Settle records a root's outcome, before its spout hears of it. The receipt is
// kept for [Acked] and [TimedOut] only, and not under [LacksReceipts].
func (p *pen) Settle(task int, root Span, outcome Outcome, receipt uint64) {
	p.begin(&variant{op: opSettle, task: task, label: string(outcome)}, &root, root.End, receipt)
	p.end()
}

// GiveUp records that the message whose last attempt was root will not be replayed.
func (p *pen) GiveUp(task int, root Span, reason string) {
	p.record(variant{op: opGiveUp, task: task}, &root, 0, reasonAttr(reason))
}
