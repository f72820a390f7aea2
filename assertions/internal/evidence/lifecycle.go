package evidence

import (
	"fmt"
	"slices"
)

// readLifecycles reads the spans that are about processes and not tuples.
func (r *Run) readLifecycles() {
	var firstStart *Process
	// Up to here the spans are of a process that has stopped.
	var stoppedUntil int32
	for i := range r.Len() {
		op := r.ops[i]
		if (op == Transfer || op == Ack) && i >= stoppedUntil {
			continue
		}
		shape := r.Shape(i)
		p := shape.Process
		if p.Stop != None && op != Skipped && r.Before(p.Stop, i) {
			r.Flaws = append(r.Flaws, Flaw{i, "comes after the stop of its process"})
		}
		switch op {
		case Start:
			r.readStart(i, shape.start)
			if firstStart == nil {
				firstStart, r.Topology = p, shape.start.topology
			} else if shape.start.topology.canonical != r.Topology.canonical {
				r.Flaws = append(r.Flaws, Flaw{i, fmt.Sprintf("has another topology than the start of %s", firstStart.Name())})
			}
		case Assign:
			p.Assigns = append(p.Assigns, i)
		case Emit:
			if shape.Anchors > 0 && anchorsNamed(r.ParentID(i), shape.links) < shape.Anchors {
				p.cutEmits++
			}
		case Stop:
			if p.Stop == None {
				p.Stop, p.Ended, stoppedUntil = i, shape.Word, p.first+p.held
			}
		}
	}
	slices.Sort(r.Lacks)
	r.Lacks = slices.Compact(r.Lacks)
}

func (r *Run) readStart(i int32, start *startInfo) {
	if p := r.Shape(i).Process; p.Start == None {
		p.Start, p.Worker, p.Version, p.Topology = i, start.worker, start.version, start.topology
	}
	r.Lacks = append(r.Lacks, start.lacks...)
	// Version 1 had no word for it, and its one engine without receipts is Storm.
	if start.version == 1 && slices.Contains(start.lacks, LacksReceipts) {
		r.Lacks = append(r.Lacks, LacksTimers)
	}
}
