package evidence

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// shape returns the position of the span's Shape in its source, and makes it if it is new.
func (d *decoder) shape() int32 {
	s := d.source
	d.key = d.appendKey(d.key[:0])
	position, known := s.shapeNumbers[string(d.key)]
	if !known {
		// What newShape reads is in the key, and must not change the span's hash.
		kept := d.kept
		shape := d.newShape()
		d.kept, position = kept, int32(len(s.shapes))
		s.shapeNumbers[shape.key], s.shapes = position, append(s.shapes, draftedShape{shape, d.draft.hasTask, None})
	}
	return position
}

// adoptShape returns a shape's position in the run. Another batch may have drafted the same.
func (r *Run) adoptShape(p *Process, drafted *draftedShape) int32 {
	position, known := p.shapes[drafted.key]
	if known {
		return position
	}
	if drafted.Process = p; drafted.hasTask {
		drafted.Place, _ = r.Places.Add(Place{p, drafted.Task})
	}
	position, r.Shapes = int32(len(r.Shapes)), append(r.Shapes, drafted.Shape)
	p.shapes[drafted.key] = position
	return position
}

// appendKey writes out all that a Shape is made from.
func (d *decoder) appendKey(key []byte) []byte {
	s := &d.draft
	key = appendText(key, s.name)
	key = appendText(key, s.word)
	key = appendText(key, s.partition)
	key = appendText(key, d.flaw)
	key = appendText(append(key, byte(d.want.Loss)), d.want.Attribute)
	key = binary.AppendVarint(appendFlag(appendFlag(key, s.text != nil), s.offset != nil), s.task)
	switch s.op {
	case Emit:
		key = appendText(key, s.stream)
		key = binary.AppendVarint(key, s.anchors)
		key = binary.AppendVarint(key, int64(s.links))
		key = appendFlag(appendFlag(appendFlag(key, s.opaque), s.hasAttempt), s.uncountedParent)
		for i := range s.targets {
			key = binary.AppendVarint(key, s.targets[i].Number)
		}
	case Settle:
		key = appendFlag(key, s.hasReceipt)
	case Restore:
		key = binary.AppendVarint(key, s.life)
	case Start, Assign, Stop, Fault:
		key = binary.BigEndian.AppendUint64(key, d.hashOfRest())
	}
	return appendFlag(key, s.hasTask)
}

func appendFlag(key []byte, set bool) []byte {
	if set {
		return append(key, 1)
	}
	return append(key, 0)
}

func appendText[T ~string | ~[]byte](key []byte, text T) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

func (d *decoder) newShape() *Shape {
	s := &d.draft
	shape := &Shape{
		Op: s.op, Name: string(s.name), Place: None, Task: s.task, Word: s.word, Life: s.life,
		Partition: string(s.partition), Stream: string(s.stream), Anchors: s.anchors, links: s.links, HasReceipt: s.hasReceipt, Opaque: s.opaque,
		hasText: s.text != nil, hasOffset: s.offset != nil, hasAttempt: s.hasAttempt, uncountedParent: s.uncountedParent, hasPeers: d.has(attrPeers), key: string(d.key),
	}
	switch s.op {
	case Start:
		shape.start, shape.peers = d.readStart(), d.strings(attrPeers)
	case Assign:
		shape.assignment, shape.peers = d.readAssign(), d.strings(attrPeers)
	case Stop:
		shape.peers = d.strings(attrPeers)
	case Fault:
		if d.has(attrProcess) {
			shape.Victim = string(d.text(attrProcess))
		}
	case Emit:
		for _, target := range s.targets {
			shape.Targets = append(shape.Targets, target.Number)
		}
		slices.Sort(shape.Targets)
		for i := 1; i < len(shape.Targets) && d.flaw == ""; i++ {
			if shape.RepeatsTarget = shape.Targets[i] == shape.Targets[i-1]; shape.RepeatsTarget {
				d.fault("names task %d twice in %s", shape.Targets[i], contract.AttrTargets)
			}
		}
		shape.Targets = slices.Compact(shape.Targets)
	}
	shape.Flaw, shape.want = d.flaw, d.want
	return shape
}

func (d *decoder) readStart() *startInfo {
	// A later version only adds to this one.
	start := &startInfo{version: d.atLeast(attrContract, 1), worker: string(d.text(attrWorker))}
	text := d.text(attrTopology)
	var err error
	if start.topology, err = parseTopology(text); err != nil {
		d.refuse(attrTopology, beginsJSON(text), "has a wrong %s: %v", contract.AttrTopology, err)
	}
	start.topologyLength = utf8.RuneCount(text)
	if d.has(attrJoined) {
		start.joined = string(d.text(attrJoined))
	}
	start.lacks = d.strings(attrLacks)
	for _, lack := range start.lacks {
		if beginsOneOf([]byte(lack), []string{LacksReceipts, LacksDrops, LacksRouting, LacksTimers}) {
			d.miss(Cut, contract.AttrLacks)
		}
	}
	return start
}

// strings reads an optional array.
func (d *decoder) strings(name attr) (list []string) {
	if d.has(name) {
		for _, item := range d.array(name, export.String, "an array of strings") {
			list = append(list, string(item.Text))
		}
	}
	return list
}

func (d *decoder) readAssign() *Assignment {
	d.integer(attrEpoch)
	text := d.text(attrAssignment)
	assignment, err := parseAssignment(text)
	if err != nil {
		d.refuse(attrAssignment, beginsJSON(text), "has a wrong %s: %v", contract.AttrAssignment, err)
	}
	return assignment
}
