package evidence

import (
	"slices"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// These keep every sum of offsets and counts within an int64.
const (
	highestOffset = 1 << 62
	highestCount  = 1 << 31
)

func (d *decoder) readReading() {
	d.readTask()
	d.readPosition()
	switch d.draft.op {
	case Resume:
		d.draft.word = d.word(attrReason, resumptions)
	case Done:
		d.readRejection()
		fallthrough
	case Fetch, Gone:
		d.span.value = uint64(d.within(attrRecords, highestCount))
	}
}

func (d *decoder) readPosition() {
	if d.draft.partition = d.text(attrPartition); len(d.draft.partition) == 0 {
		d.refuse(attrPartition, true, "")
	}
	d.keepOffset(attrOffset)
}

func (d *decoder) keepOffset(name attr) {
	d.span.extra, d.draft.offset = d.source.pile.addOffset(d.within(name, highestOffset)), d.value(name)
	d.kept &^= 1 << name // twins are told apart by the hash of the rest
}

// readRejection takes any other outcome for an unknown attribute's, as in version 1.
func (d *decoder) readRejection() {
	if v := d.value(attrOutcome); v.Kind == export.String && (Word(v.Text) == Rejected || beginsOneOf(v.Text, rejections)) {
		d.draft.word = d.word(attrOutcome, rejections)
		d.keepText(attrReason)
	} else if d.value(attrReason).Kind == export.String {
		d.keepText(attrReason)
	}
}

// Offset returns the offset of span i, whose shape has a partition.
func (r *Run) Offset(i int32) int64 { return *r.offsets.At(*r.spans.extra.At(i)) }

// IsConsumer reports whether the run is a group of plain consumers, which has no tuples and no assignments.
func (r *Run) IsConsumer() bool {
	return r.Topology != nil && slices.ContainsFunc(r.Topology.Components, (*Component).IsConsumer)
}

// wantRejections goes by the reason, which only a rejection has.
func (r *Run) wantRejections() {
	r.setAsideAll(Want{Removed, contract.AttrOutcome}, func(s *Shape) bool {
		return (s.Op == Ack || s.Op == Done) && s.hasText && s.Word == "" && s.Process.Version > 1
	})
}

// wantPositions finds a spout that commits positions, and none of whose roots has one.
func (r *Run) wantPositions() {
	commits, placesRoots := map[*Component]bool{}, map[*Component]bool{}
	for _, s := range r.Shapes {
		spout := r.Topology.Component(s.Task)
		commits[spout], placesRoots[spout] = commits[spout] || s.Op == Commit, placesRoots[spout] || s.Op == Emit && s.Partition != ""
	}
	r.setAsideAll(Want{Removed, contract.AttrOffset}, func(s *Shape) bool {
		spout := r.Topology.Component(s.Task)
		return s.Op == Emit && s.hasText && commits[spout] && !placesRoots[spout]
	})
}
