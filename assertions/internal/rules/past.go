package rules

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
)

// Past is what one check keeps of the spans that were judged and let go. The zero Past is that of none.
type Past struct {
	outcome Outcome
	counted counted
	// findings are by their basis, since what that proves depends on how the run ends.
	findings []*onBasis
	// floor is what was proved when the verifier gave up waiting.
	floor Kept
	keys  keyMemory
	// getsTracked says of each component whether it was handed a copy of a tree.
	getsTracked []bool
}

type onBasis struct {
	basis
	Kept
}

// Kept is a Tally that outlasts its window.
type Kept struct {
	Count    int
	examples []Finding
	spans    [][]evidence.Handle
}

// Add takes an example, if there are fewer than most.
func (k *Kept) Add(g *graph.Graph, example Finding, most int) {
	if len(k.examples) == most {
		return
	}
	handles := make([]evidence.Handle, len(example.Spans))
	for n, span := range example.Spans {
		handles[n] = g.HandleOf(span)
	}
	k.examples, k.spans = append(k.examples, example), append(k.spans, handles)
}

// Clipped returns a copy that can be added to.
func (k *Kept) Clipped() Kept { return Kept{k.Count, slices.Clip(k.examples), slices.Clip(k.spans)} }

// Examples returns them as a window has their spans.
func (k *Kept) Examples(g *graph.Graph) []Finding {
	examples := slices.Clone(k.examples)
	for n, handles := range k.spans {
		positions := make([]int32, len(handles))
		for i, handle := range handles {
			positions[i] = g.Find(handle)
		}
		examples[n].Spans = spans(positions...)
	}
	return examples
}

// Shown appends the spans of the examples.
func (k *Kept) Shown(g *graph.Graph, shown []int32) []int32 {
	for _, example := range k.Examples(g) {
		shown = append(shown, example.Spans...)
	}
	return shown
}

func (k *Kept) in(g *graph.Graph) Tally { return Tally{k.Count, k.Examples(g)} }

// Hold returns the spans that the check needs to stay unjudged.
func (r Rule) Hold(g *graph.Graph, settings Settings, past *Past) (held []int32) {
	if r.hold != nil {
		r.hold(r.begin(g, settings, past), func(span int32) { held = append(held, span) })
	}
	return held
}

// Close checks a closing view, and adds it to the past.
func (r Rule) Close(g *graph.Graph, settings Settings, past *Past) {
	if r.atEnd {
		return
	}
	p := r.begin(g, settings, past)
	r.check(p)
	past.outcome, past.counted = p.Outcome, p.counted
	past.outcome.Idle = ""
}

// Freeze keeps what is proved so far, although its evidence is about to be given up.
func (r Rule) Freeze(g *graph.Graph, settings Settings, past *Past) {
	proved := r.Apply(g, settings, past).Proved
	past.floor = Kept{Count: proved.Count}
	for _, example := range proved.Examples {
		past.floor.Add(g, example, maxExamples)
	}
}

// Shown returns the spans of all examples.
func (past *Past) Shown(g *graph.Graph) []int32 {
	shown := past.floor.Shown(g, nil)
	for _, some := range past.findings {
		shown = some.Shown(g, shown)
	}
	return shown
}

// Blurred reports whether the check has reached a bound.
func (past *Past) Blurred() bool { return past.keys.full || past.keys.cut }

func (past *Past) keep(p *pass, on basis, describe func() Finding) {
	// What a run with marks has proved on its way stays proved.
	if on.closed = true; p.Marked() && p.SoundUntilNow() && p.doubt(on) == "" {
		on = basis{closed: true, injected: on.injected}
	}
	on.since = 0
	at := slices.IndexFunc(past.findings, func(some *onBasis) bool { return some.basis == on })
	if at < 0 {
		at, past.findings = len(past.findings), append(past.findings, &onBasis{basis: on})
	}
	kept := &past.findings[at].Kept
	if kept.Count++; describe != nil && len(kept.examples) < maxExamples {
		kept.Add(p.Graph, describe(), maxExamples)
	}
}

func (p *pass) reportEarlier() {
	for _, some := range p.past.findings {
		if some.injected && p.SpareInjected {
			continue
		}
		tally, doubt := p.tallyFor(some.basis)
		tally.Count += some.Count
		for _, example := range some.Examples(p.Graph) {
			if example.Doubt = doubt; len(tally.Examples) < maxExamples {
				tally.Examples = append(tally.Examples, example)
			}
		}
	}
}
