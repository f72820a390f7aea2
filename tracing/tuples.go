package tracing

import "github.com/stormproof/stormproof/internal/contract"

// Emit records an emit, before any copy is queued. An anchored emit is a child
// of its first anchor and links to the others; any other starts a new trace.
func (r *Recorder) Emit(e Emit) Span {
	// Not append, which would move the caller's slices to the heap.
	attrs, n := [7]attr{{key: keyTargets, numbers: e.Targets}, {key: keyDigest, number: int64(e.Digest)}}, 2
	var parent Span
	var links []Span
	if len(e.Anchors) > 0 {
		parent, links = e.Anchors[0], e.Anchors[1:]
		attrs[n], n = attr{key: keyAnchors, number: int64(len(e.Anchors))}, n+1
	} else if e.Origin.IsValid() {
		if links = []Span{e.Previous, spanOf(e.Origin, 0)}; e.Previous.ID == 0 {
			links = links[1:]
		}
	} else if e.Previous.ID != 0 {
		links = []Span{e.Previous}
	}
	if e.MessageID != "" {
		attrs[n], n = attr{key: keyMessageID, text: distinct(e.MessageID)}, n+1
	}
	if e.Attempt != 0 {
		attrs[n], n = attr{key: keyAttempt, number: int64(e.Attempt)}, n+1
	}
	if len(e.Values) > 0 {
		attrs[n], n = attr{key: keyValues, text: readable(borrow(e.Values))}, n+1
	}
	partition := 0
	if e.From != nil {
		partition, attrs[n], n = e.From.partition, attr{key: keyOffset, number: e.Offset}, n+1
	}
	return r.record(&event{
		variant: variant{op: opEmit, task: e.Task, label: e.Stream, partition: partition},
		parent:  parent, links: links, attrs: attrs[:n],
	})
}

// Transfer records that a copy is being handed to its bolt.
func (r *Recorder) Transfer(t Transfer) Span {
	transport := transportTCP
	if t.Local {
		transport = transportLocal
	}
	attrs := []attr{{key: keyDigest, number: int64(t.Digest)}, {key: keyKey, text: distinct(borrow(t.Key))}}
	if len(t.Key) == 0 {
		attrs = attrs[:1]
	}
	return r.record(&event{
		variant: variant{op: opTransfer, task: t.Task, source: t.Source, label: transport},
		parent:  t.Emit, since: t.Emit.End, attrs: attrs,
	})
}

// Ack records a bolt's ack of a copy, a repeated one too. The span's id is the
// ack's share of the receipt.
func (r *Recorder) Ack(task int, transfer Span) Span {
	return r.record(&event{variant: variant{op: opAck, task: task}, parent: transfer, since: transfer.End})
}

// Reject is [Recorder.Ack] for a copy that the bolt sets aside on purpose.
func (r *Recorder) Reject(task int, transfer Span, reason string) Span {
	return r.record(&event{
		variant: variant{op: opAck, task: task, label: contract.OutcomeRejected},
		parent:  transfer, since: transfer.End, attrs: []attr{reasonAttr(reason)},
	})
}

// Fail records a bolt's failing of a copy, a repeated one too.
func (r *Recorder) Fail(task int, transfer Span, reason string) {
	r.record(&event{
		variant: variant{op: opFail, task: task},
		parent:  transfer, since: transfer.End, attrs: []attr{reasonAttr(reason)},
	})
}

// Drop records that the copy of emit for the target task is given up.
func (r *Recorder) Drop(task int, emit Span, reason DropReason) {
	r.record(&event{variant: variant{op: opDrop, task: task, label: string(reason)}, parent: emit, since: emit.End})
}

// Settle records a root's outcome, before its spout hears of it. The receipt is
// kept for [Acked] and [TimedOut] only, and not under [LacksReceipts].
func (r *Recorder) Settle(task int, root Span, outcome Outcome, receipt uint64) {
	var attrs []attr
	if (outcome == Acked || outcome == TimedOut) && !r.lacksReceipts {
		attrs = []attr{{key: keyReceipt, number: int64(receipt)}}
	}
	r.record(&event{
		variant: variant{op: opSettle, task: task, label: string(outcome)},
		parent:  root, since: root.End, attrs: attrs,
	})
}

// GiveUp records that the message whose last attempt was root will not be replayed.
func (r *Recorder) GiveUp(task int, root Span, reason string) {
	r.record(&event{variant: variant{op: opGiveUp, task: task}, parent: root, attrs: []attr{reasonAttr(reason)}})
}
