package evidence

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

var (
	transports  = []Word{Local, TCP}
	outcomes    = []Word{Acked, Failed, TimedOut, Abandoned}
	dropReasons = []Word{Moved, Link, Stopped}
	stopReasons = []Word{Finished, Drained, Aborted, Left}
)

// decoder turns an export's span into a Span and a Shape.
type decoder struct {
	attributes
	run     *Run
	process *Process
	span    Span
	draft   draft
	key     []byte
	links   []export.Ref
}

// draft is a Shape that still points into the reader's memory.
type draft struct {
	name, stream        []byte
	task, anchors       int64
	hasTask, hasReceipt bool
	word                Word
	targets             []export.Value
	links               int32
}

func (d *decoder) decode(in *export.Span) Span {
	d.span = Span{ID: in.ID, ParentID: in.Parent, End: in.End, Text: None}
	d.span.trace, _ = d.run.traces.Add(in.Trace)
	if d.timeAdjusted || in.End <= 0 {
		d.span.End = NoTime
	}
	if d.run.ID == "" {
		d.fault("has no resource attribute %s", contract.AttrRun)
	}
	if d.process.ID == "" {
		d.fault("has no resource attribute %s", contract.AttrInstance)
	}
	d.draft = draft{name: d.text(attrOp)}
	d.span.Op = parseOp(d.draft.name)
	d.span.Seq = d.atLeast(attrSeq, 1)
	linkHash := d.readLinks(in)
	d.readOp()
	d.span.Shape = d.shape()
	d.span.rest = uint32(d.hashOfRest() + linkHash)
	return d.span
}

// readOp reads the attributes that the contract's table gives the op. Those of
// start and assign are read with their shape.
func (d *decoder) readOp() {
	switch d.span.Op {
	case Emit:
		d.readEmit()
	case Transfer:
		d.readTask()
		d.draft.word = d.word(attrTransport, transports)
		d.span.Value = d.hex(attrDigest)
		if d.has(attrKey) {
			d.keepText(attrKey)
		}
	case Ack:
		d.readTask()
	case Fail, GiveUp, Error:
		d.readTask()
		d.keepText(attrReason)
	case Drop:
		d.readTask()
		d.draft.word = d.word(attrReason, dropReasons)
	case Settle:
		d.readTask()
		d.draft.word = d.word(attrOutcome, outcomes)
		if d.draft.word.NeedsReceipt() && d.has(attrReceipt) {
			d.span.Value, d.draft.hasReceipt = d.hex(attrReceipt), true
		}
	case Reap:
		d.keepText(attrProcess)
		d.span.Value = uint64(d.atLeast(attrLastSeq, 0))
	case Stop:
		d.draft.word = d.word(attrReason, stopReasons)
	case Fault:
		if d.value(attrReason).Kind == export.String {
			d.keepText(attrReason)
		}
	}
}

// NeedsReceipt reports whether a settle with this outcome carries a receipt.
func (w Word) NeedsReceipt() bool { return w == Acked || w == TimedOut }

func (d *decoder) readTask() {
	d.draft.task = d.integer(attrTask)
	d.draft.hasTask = d.value(attrTask).Kind == export.Int
}

func (d *decoder) keepText(name attr) {
	d.span.Text, _ = d.run.texts.Add(d.text(name))
}

func (d *decoder) readEmit() {
	d.readTask()
	d.draft.stream = d.text(attrStream)
	d.draft.targets = d.array(attrTargets, export.Int, "an array of ints")
	d.span.Value = d.hex(attrDigest)
	if d.has(attrMessageID) {
		d.keepText(attrMessageID)
	}
	if values := d.value(attrValues); values.Kind == export.String {
		d.run.keepValues(Ref{d.span.ID, uint64(d.span.trace)}, values.Text)
	}
	if !d.has(attrAnchors) {
		return
	}
	d.draft.anchors, d.draft.links = d.atLeast(attrAnchors, 0), int32(len(d.links))
	if named := anchorsNamed(&d.span, d.draft.links); named > d.draft.anchors {
		d.fault("has %d parents and links, but its %s is %d", named, contract.AttrAnchors, d.draft.anchors)
	}
	d.span.firstLink = d.run.links.Len()
	for _, link := range d.links {
		trace, _ := d.run.traces.Add(link.Trace)
		d.run.links.Append(Ref{link.ID, uint64(trace)})
	}
}

func anchorsNamed(emit *Span, links int32) int64 {
	if emit.ParentID == 0 {
		return int64(links)
	}
	return int64(links) + 1
}

// readLinks leaves the distinct links in d.links, sorted and without the parent, and hashes them.
func (d *decoder) readLinks(in *export.Span) (hash uint64) {
	d.links = d.links[:0]
	if len(in.Links) == 0 {
		return 0
	}
	for _, link := range in.Links {
		if link.ID != 0 && link != (export.Ref{Trace: in.Trace, ID: in.Parent}) {
			d.links = append(d.links, link)
		}
	}
	slices.SortFunc(d.links, func(a, b export.Ref) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), bytes.Compare(a.Trace[:], b.Trace[:]))
	})
	d.links = slices.Compact(d.links)
	for _, link := range d.links {
		trace := mix(binary.BigEndian.Uint64(link.Trace[:8]), binary.BigEndian.Uint64(link.Trace[8:]))
		hash = mix(hash+trace, link.ID)
	}
	return hash
}
