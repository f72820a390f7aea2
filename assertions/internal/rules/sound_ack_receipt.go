package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/plain"
)

// mostAcksSearched bounds the search through all subsets of a tree's acks.
const mostAcksSearched = 16

// wrongReceipt names an ack that the acker left out, or else one that came after the settle.
func (p *pass) wrongReceipt(settle int32, root *graph.Emit) Finding {
	const notCounted = "the acker had not yet counted %s: it did not wait for the whole tree"
	receipt, terms := p.Value(settle), p.Terms(root)
	shortfall := contract.Add(root.Receipt, contract.Modulus-contract.Reduce(receipt))
	if acks := leftOut(terms, contract.Reduce(receipt), shortfall); len(acks) > 0 {
		ack := p.latest(settle, acks)
		what := "the ack of " + p.At(ack)
		if len(acks) > 1 {
			what = fmt.Sprintf("%s of the tree's %s, among them that of %s", plain.Number(len(acks)), plain.Count(len(terms), "ack"), p.At(ack))
		}
		return p.heardAcked(settle, ack, notCounted, what)
	}
	for _, term := range terms {
		if contract.Reduce(p.IDOf(term.Ack)) == shortfall {
			return p.heardAcked(settle, term.Ack, "the acker had not followed every anchor that leads to the ack of %s", p.At(term.Ack))
		}
	}
	for e := range p.Emits() {
		if shortfall != 0 && e.Receipt == shortfall {
			return p.heardAcked(settle, e.Span, notCounted, "the acks below a tuple that "+p.At(e.Span)+" emitted")
		}
	}
	const miscounted = "the acks that the acker had counted are not those of the tree"
	if len(terms) > 0 {
		ack := p.latest(settle, acksOf(terms))
		if p.Before(settle, ack) {
			return p.heardAcked(settle, ack, "%s, and %s acked only afterwards", miscounted, p.At(ack))
		}
		if late, timed := p.Between(settle, ack); timed && late > 0 {
			return p.heardAcked(settle, ack, "%s; by the two workers' clocks, %s acked only %s later", miscounted, p.At(ack), plain.Duration(late))
		}
	}
	return p.heardAcked(settle, none, "%s: its receipt (a checksum of those acks) is %016x, and the tree's is %016x", miscounted, receipt, root.Receipt)
}

// leftOut returns the acks that a receipt shows were not counted, if it can tell.
func leftOut(terms []graph.Term, receipt, shortfall uint64) []int32 {
	if i := slices.IndexFunc(terms, func(t graph.Term) bool { return t.Value == shortfall }); i >= 0 {
		return []int32{terms[i].Ack}
	}
	if receipt == 0 {
		return acksOf(terms)
	}
	if i := slices.IndexFunc(terms, func(t graph.Term) bool { return t.Value == receipt }); i >= 0 {
		return slices.Delete(acksOf(terms), i, i+1)
	}
	if len(terms) > mostAcksSearched {
		return nil
	}
	sums := []uint64{0} // the bits of a sum's position say which terms are in it
	for _, term := range terms {
		for _, sum := range sums {
			sums = append(sums, contract.Add(sum, term.Value))
		}
	}
	subset := slices.Index(sums, shortfall)
	if subset < 0 || slices.Contains(sums[subset+1:], shortfall) {
		return nil
	}
	var acks []int32
	for i, term := range terms {
		if subset>>i&1 == 1 {
			acks = append(acks, term.Ack)
		}
	}
	return acks
}

func acksOf(terms []graph.Term) (acks []int32) {
	for _, term := range terms {
		acks = append(acks, term.Ack)
	}
	return acks
}

// latest prefers an ack that the settle's own process recorded after it, since that needs no clock.
func (p *pass) latest(settle int32, acks []int32) int32 {
	if i := slices.IndexFunc(acks, func(ack int32) bool { return p.Before(settle, ack) }); i >= 0 {
		return acks[i]
	}
	return slices.MaxFunc(acks, func(a, b int32) int { return cmp.Compare(p.End(a), p.End(b)) })
}
