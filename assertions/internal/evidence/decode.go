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
	aftermaths  = []Word{Restarted, Continued}
	rejections  = []Word{Rejected}
	resumptions = []Word{Stored, Chosen}
	dropReasons = []Word{Moved, Link, Stopped}
	stopReasons = []Word{Finished, Drained, Aborted, Left}
)

// decoder turns an export's span into a span and a Shape of its source.
type decoder struct {
	attributes
	source *source
	span   span
	draft  draft
	key    []byte
	links  []export.Ref
}

// draft is a Shape that still points into the reader's memory.
type draft struct {
	op                                  Op
	name, stream, partition             []byte
	task, anchors, life                 int64
	hasTask, hasReceipt                 bool
	opaque, hasAttempt, uncountedParent bool
	word                                Word
	targets                             []export.Value
	links                               int32
	// These are where the span's value, text, tuple.values and offset or revision came from, or nil.
	hex, text, values, offset *export.Value
}

// decode adds a span, whose attributes are loaded, to the source's pile.
func (d *decoder) decode(in *export.Span) {
	pile := d.source.pile
	d.span = span{id: in.ID, parentID: in.Parent, end: in.End, text: None, trace: pile.addTrace(&in.Trace)}
	if d.timeAdjusted || in.End <= 0 {
		d.span.end = NoTime
	}
	if d.source.runID == "" {
		d.miss(Removed, contract.AttrRun)
	}
	if d.source.processID == "" {
		d.miss(Removed, contract.AttrInstance)
	}
	d.draft = draft{name: d.text(attrOp)}
	if d.draft.op = parseOp(d.draft.name); d.draft.op == Later && beginsOneOf(d.draft.name, opNames[Start:]) {
		d.miss(Cut, contract.AttrOp)
	} else if d.draft.op == Later && parseOp(bytes.ToLower(bytes.TrimSpace(d.draft.name))) != Later {
		d.fault("has a %s with capitals or spaces", contract.AttrOp)
	}
	d.span.seq = d.atLeast(attrSeq, 1)
	linkHash := d.readLinks(in)
	d.readOp()
	if in.DroppedAttributes > 0 {
		d.missDropped()
	}
	d.span.shape = d.shape()
	d.span.rest = uint32(d.hashOfRest() + linkHash)
	pile.spans = append(pile.spans, d.span)
}

// optional has the attributes whose absence changes what a span of the op says.
var optional = map[Op][]attr{
	Start: {attrLacks, attrPeers}, Assign: {attrPeers}, Stop: {attrPeers}, Emit: {attrOpaque}, Restore: {attrOutcome},
}

// missDropped is for a span that has lost some attribute, and does not say which.
func (d *decoder) missDropped() {
	if d.want.Loss == Removed {
		d.want.Loss = Dropped
	}
	if d.draft.op == Emit && !d.has(attrMessageID) && !d.has(attrAnchors) {
		d.miss(Dropped, contract.AttrMessageID+" or "+contract.AttrAnchors)
	}
	for _, name := range optional[d.draft.op] {
		if !d.has(name) {
			d.miss(Dropped, attrNames[name])
		}
	}
}

// readOp reads the attributes that the contract's table gives the op. Those of
// start and assign are read with their shape.
func (d *decoder) readOp() {
	switch d.draft.op {
	case Emit:
		d.readEmit()
	case Transfer:
		d.readTask()
		d.draft.word = d.word(attrTransport, transports)
		d.keepHex(attrDigest)
		if d.has(attrKey) {
			d.keepText(attrKey)
		}
	case Ack:
		d.readTask()
		d.readRejection()
	case Resume, Fetch, Gone, Done, Commit:
		d.readReading()
	case Restore, Apply, Store:
		d.readState()
	case Fail, Error:
		d.readTask()
		d.keepText(attrReason)
		// Version 1 has no such attribute, so any other value is an unknown one's.
		if v := d.value(attrOutcome); v.Kind == export.String && (slices.Contains(aftermaths, Word(v.Text)) || beginsOneOf(v.Text, aftermaths)) {
			d.draft.word = d.word(attrOutcome, aftermaths)
		}
	case GiveUp, StrayAnswer, StrayAnchor, Burst, Refusal:
		d.readTask()
		d.keepText(attrReason)
	case Drop:
		d.readTask()
		d.draft.word = d.word(attrReason, dropReasons)
	case Settle:
		d.readTask()
		d.draft.word = d.word(attrOutcome, outcomes)
		if d.draft.word.NeedsReceipt() && d.has(attrReceipt) {
			d.keepHex(attrReceipt)
			d.draft.hasReceipt = true
		}
	case Reap:
		d.keepText(attrProcess)
		d.span.value = uint64(d.atLeast(attrLastSeq, 0))
	case Stop:
		d.draft.word = d.word(attrReason, stopReasons)
		if d.has(attrCause) {
			d.keepText(attrCause)
		}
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
	d.span.text, d.draft.text = d.source.pile.addText(d.text(name)), d.value(name)
}

func (d *decoder) keepHex(name attr) { d.span.value, d.draft.hex = d.hex(name), d.value(name) }

func (d *decoder) readEmit() {
	d.readTask()
	d.draft.stream = d.text(attrStream)
	d.draft.targets = d.array(attrTargets, export.Int, "an array of ints")
	d.keepHex(attrDigest)
	d.draft.opaque = d.has(attrOpaque) && d.atLeast(attrOpaque, 0) > 0
	if d.has(attrMessageID) {
		d.keepText(attrMessageID)
	}
	if values := d.value(attrValues); values.Kind == export.String {
		d.source.pile.addValues(values.Text)
		d.draft.values = values
	}
	d.draft.hasAttempt = d.has(attrAttempt)
	if !d.has(attrAnchors) {
		if d.has(attrPartition) || d.has(attrOffset) {
			d.readPosition()
		}
		d.draft.uncountedParent = d.span.parentID != 0
		return
	}
	d.draft.anchors, d.draft.links = d.atLeast(attrAnchors, 0), int32(len(d.links))
	if named := anchorsNamed(d.span.parentID, d.draft.links); named > d.draft.anchors {
		d.refuse(attrAnchors, false, "has %d parents and links, but its %s is %d", named, contract.AttrAnchors, d.draft.anchors)
	}
	pile := d.source.pile
	d.span.extra = int32(len(pile.links))
	for i := range d.links {
		pile.links = append(pile.links, Ref{d.links[i].ID, uint64(pile.addTrace(&d.links[i].Trace))})
	}
}

func anchorsNamed(parentID uint64, links int32) int64 {
	if parentID == 0 {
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
