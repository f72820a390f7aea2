package rules

import (
	"fmt"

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

// checkAcksByOrder stands in for receipts. It alone compares two processes' clocks.
func (p *pass) checkAcksByOrder() {
	var roots []ackedRoot
	for i, shape := range p.Each(evidence.Settle) {
		if shape.Word == evidence.Acked && p.EmitAt(i).IsRoot {
			roots = append(roots, ackedRoot{settle: i})
		}
	}
	skew := p.ReadSkew()
	var last graph.Worst
	for _, process := range p.Processes {
		ackOf := func(c *graph.Copy) int32 {
			if c == nil || c.Answer == none || p.Op(c.Answer) != evidence.Ack || p.Shape(c.Answer).Process != process {
				return none
			}
			return c.Answer
		}
		last.Search(p.Graph, func(a, b *graph.Copy) bool { return ackOf(a) > ackOf(b) })
		for i, root := range roots {
			if ack := ackOf(last.Below(p.EmitAt(root.settle))); ack != none {
				if t := p.timingOf(ack, root.settle, skew); t > root.timing {
					roots[i].ack, roots[i].timing = ack, t
				}
			}
		}
	}
	for _, root := range roots {
		p.Checked++
		p.reportTiming(root, skew)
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
	settle, ack := root.settle, root.ack
	if tree := p.EmitAt(settle); !tree.FullyAcked() {
		if p.reportUnacked(absentFromAny, settle, tree); p.doubt(absentFromAny) == "" || root.timing != late {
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
		p.report(basis{doubt: DoubtClocks}, func() Finding {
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
