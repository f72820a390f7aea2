package evidence

import (
	"encoding/binary"
	"slices"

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
	key = appendText(key, d.flaw)
	key = binary.AppendVarint(key, s.task)
	switch s.op {
	case Emit:
		key = appendText(key, s.stream)
		key = binary.AppendVarint(key, s.anchors)
		key = binary.AppendVarint(key, int64(s.links))
		for i := range s.targets {
			key = binary.AppendVarint(key, s.targets[i].Number)
		}
	case Settle:
		if s.hasReceipt {
			key = append(key, 1)
		}
	case Start, Assign:
		key = binary.BigEndian.AppendUint64(key, d.hashOfRest())
	}
	if s.hasTask {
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
		Op: s.op, Name: string(s.name), Place: None, Task: s.task, Word: s.word,
		Stream: string(s.stream), Anchors: s.anchors, links: s.links, HasReceipt: s.hasReceipt,
		key: string(d.key),
	}
	switch s.op {
	case Start:
		shape.start = d.readStart()
	case Assign:
		shape.assignment = d.readAssign()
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
	shape.Flaw = d.flaw
	return shape
}

func (d *decoder) readStart() *startInfo {
	// A later version only adds to this one.
	d.atLeast(attrContract, contract.Version)
	start := &startInfo{worker: string(d.text(attrWorker))}
	var err error
	if start.topology, err = parseTopology(d.text(attrTopology)); err != nil {
		d.fault("has a wrong %s: %v", contract.AttrTopology, err)
	}
	if d.has(attrJoined) {
		start.joined = string(d.text(attrJoined))
	}
	if d.has(attrLacks) {
		for _, lack := range d.array(attrLacks, export.String, "an array of strings") {
			start.lacks = append(start.lacks, string(lack.Text))
		}
	}
	return start
}

func (d *decoder) readAssign() *Assignment {
	d.integer(attrEpoch)
	assignment, err := parseAssignment(d.text(attrAssignment))
	if err != nil {
		d.fault("has a wrong %s: %v", contract.AttrAssignment, err)
	}
	return assignment
}
