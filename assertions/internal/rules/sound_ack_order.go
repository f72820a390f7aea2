package rules

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

// timing is how an ack stands to the settle of its tree, the best first.
type timing uint8

const (
	inTime timing = iota
	inTimeByClocks
	timeAbsent
	perhapsLate
	late
)

// ackedRoot is a settle, and the ack of its tree that has the worst timing.
type ackedRoot struct {
	settle, ack int32
	timing
}

// lastAcks yields each settle of an acked root, numbered, with the last ack of its tree in each process.
func (p *pass) lastAcks(roots []ackedRoot) iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		var last graph.Worst
		for _, process := range p.Processes {
			if len(roots) == 0 || !p.hasAcks(process) {
				continue
			}
			ackOf := func(c *graph.Copy) int32 {
				if c == nil || c.Answer < process.First() || c.Answer >= process.End() || p.Op(c.Answer) != evidence.Ack {
					return none
				}
				return c.Answer
			}
			last.Search(p.Graph, func(a, b *graph.Copy) bool { return ackOf(a) > ackOf(b) })
			for n, root := range roots {
				if ack := ackOf(last.Below(p.EmitAt(root.settle))); ack != none && !yield(n, ack) {
					return
				}
			}
		}
	}
}

func (p *pass) hasAcks(process *evidence.Process) bool {
	return slices.Contains(p.Ops()[process.First():process.End()], evidence.Ack)
}

func (p *pass) ackedRoots() (roots []ackedRoot) {
	for i, shape := range p.Each(evidence.Settle) {
		if shape.Word == evidence.Acked && p.EmitAt(i).IsRoot {
			roots = append(roots, ackedRoot{settle: i})
		}
	}
	return roots
}

// checkAcksByOrder stands in for receipts. It alone compares two processes' clocks.
func (p *pass) checkAcksByOrder() {
	roots, skew := p.ackedRoots(), p.ReadSkew()
	for n, ack := range p.lastAcks(roots) {
		t := p.timingOf(ack, roots[n].settle, skew)
		// What the clocks prove is known only at the end, and then judged on the latest acks, which are held.
		byClocks := t != timeAbsent && p.Shape(ack).Process != p.Shape(roots[n].settle).Process
		if t > roots[n].timing && (!p.Closing() || !byClocks) {
			roots[n].ack, roots[n].timing = ack, t
		}
	}
	for _, root := range roots {
		p.Checked++
		p.reportTiming(root, skew)
	}
}

// holdLatestAcks keeps, for each two processes, the tree whose ack in one is latest against its settle in the other.
func (p *pass) holdLatestAcks(hold func(int32)) {
	if !p.Lacking(evidence.LacksReceipts) {
		return
	}
	type lateness struct {
		settle int32
		after  time.Duration
	}
	roots, latest := p.ackedRoots(), map[[2]*evidence.Process]lateness{}
	for n, ack := range p.lastAcks(roots) {
		settle := roots[n].settle
		pair := [2]*evidence.Process{p.Shape(ack).Process, p.Shape(settle).Process}
		if after, timed := p.Between(settle, ack); timed && pair[0] != pair[1] {
			if worst, known := latest[pair]; !known || after > worst.after {
				latest[pair] = lateness{settle, after}
			}
		}
	}
	for _, worst := range latest {
		hold(worst.settle)
	}
}

func (p *pass) timingOf(ack, settle int32, skew *graph.Skew) timing {
	bolt, spout := p.Shape(ack).Process, p.Shape(settle).Process
	if bolt == spout {
		if p.Before(settle, ack) {
			return late
		}
		return inTime
	}
	after, timed := p.Between(settle, ack)
	if !timed {
		return timeAbsent
	}
	if ahead, bounded := skew.AtMostAhead(bolt, spout); bounded && after > ahead {
		return late
	}
	if behind, bounded := skew.AtMostAhead(spout, bolt); bounded && after+behind <= 0 {
		return inTime
	}
	if after <= p.MaxSkew && skew.Shown(bolt, spout) <= max(p.MaxSkew, graph.Rounding) {
		return inTimeByClocks
	}
	return perhapsLate
}

func (p *pass) reportTiming(root ackedRoot, skew *graph.Skew) {
	settle, ack, on := root.settle, root.ack, absentFromAny.at(root.settle)
	if tree := p.EmitAt(settle); !tree.FullyAcked() {
		if p.reportUnacked(on, settle, tree); !p.isPending(on) && p.doubt(on) == "" || root.timing != late {
			return
		}
	}
	switch root.timing {
	case inTimeByClocks:
		if p.Assumes = "the workers' clocks agree"; p.MaxSkew > 0 {
			p.Assumes = fmt.Sprintf("an ack at most %v after its outcome, by the workers' clocks, came before it", p.MaxSkew)
		}
	case timeAbsent:
		p.report(untimed, func() Finding { return p.heardAcked(settle, ack, "whether that was after its acks cannot be told") })
	case perhapsLate:
		p.report(basis{doubt: DoubtClocks}.at(settle), func() Finding {
			if after, _ := p.Between(settle, ack); after > p.MaxSkew {
				return p.heardAcked(settle, ack, "by the two workers' clocks %s acked only %s later", p.At(ack), plain.Duration(after))
			}
			return p.heardAcked(settle, ack, "the clocks are at least %s apart, so the ack of %s may have come later",
				plain.Duration(skew.Shown(p.Shape(ack).Process, p.Shape(settle).Process)), p.At(ack))
		})
	case late:
		p.report(present, func() Finding {
			if p.Before(settle, ack) {
				return p.heardAcked(settle, ack, "%s acked only afterwards, as their worker's own numbering shows", p.At(ack))
			}
			after, _ := p.Between(settle, ack)
			ahead, _ := skew.AtMostAhead(p.Shape(ack).Process, p.Shape(settle).Process)
			return p.heardAcked(settle, ack, "%s acked at least %s later, however the clocks differ", p.At(ack), plain.Duration(after-ahead))
		})
	}
}
