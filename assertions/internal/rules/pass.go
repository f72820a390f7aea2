package rules

import (
	"fmt"
	"strings"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/plain"
)

// Outcome is what a check came to.
type Outcome struct {
	// Text is the rule's, unless less than that could be checked. Unit is too, unless more was counted.
	Text, Unit string
	// Checked does not count the Excused.
	Checked, Excused int
	Excuse           string
	// Idle, if set, says why the rule proves nothing although it found nothing.
	Idle string
	// Assumes is what a pass rests on, beside the spans.
	Assumes         string
	Proved, Unknown Tally
}

// Doubts returns the doubt of each unknown example.
func (o Outcome) Doubts() (doubts []string) {
	for _, example := range o.Unknown.Examples {
		doubts = append(doubts, example.Doubt)
	}
	return doubts
}

// Tally is an exact count, with the first few examples.
type Tally struct {
	Count    int
	Examples []Finding
}

const maxExamples = 5

// Settings are what a user may say to the checks.
type Settings struct {
	// MaxSkew is how far the clocks of an engine without receipts are taken to differ.
	MaxSkew time.Duration
	// SpareInjected leaves out the crashes and drops that injected faults caused.
	SpareInjected bool
	// Keys is how many are remembered from window to window.
	Keys int
}

// pass is one check's look at a view.
type pass struct {
	Teller
	Outcome
	Settings
	counted
	past *Past
}

// counted is what checks count beside their Outcome.
type counted struct{ loose, open, unacked int }

// Apply checks the view, and adds what the check found in earlier windows.
func (r Rule) Apply(g *graph.Graph, settings Settings, past *Past) Outcome {
	p := r.begin(g, settings, past)
	p.reportEarlier()
	if r.NeedsTopology && g.Topology == nil {
		p.report(dagger, func() Finding { return Finding{Message: "this needs the topology, which only a start span holds"} })
	} else {
		r.check(p)
	}
	if p.Checked == 0 && p.Idle == "" {
		if p.Idle = r.Idle; p.Excused > 0 {
			p.Idle = fmt.Sprintf("it leaves out %s, %s", plain.Count(p.Excused, r.Unit), p.Excuse)
		}
	}
	if past.floor.Count > p.Proved.Count && !g.Shaken() {
		p.Proved = past.floor.in(g)
	}
	return p.Outcome
}

func (r Rule) begin(g *graph.Graph, settings Settings, past *Past) *pass {
	p := &pass{Teller: Teller{Graph: g}, Outcome: past.outcome, Settings: settings, counted: past.counted, past: past}
	if p.Text == "" {
		p.Text, p.Unit = r.Text, r.Unit
	}
	return p
}

// excuse counts something that the rule leaves out.
func (p *pass) excuse(why string) {
	if p.Excused++; p.Excuse == "" {
		p.Excuse = why
	} else if !strings.Contains(p.Excuse, why) {
		p.Excuse += ", or " + why
	}
}

// report counts a finding. It calls describe, unless that is nil, only for one that it keeps as an example.
func (p *pass) report(on basis, describe func() Finding) {
	if p.Closing() {
		p.past.keep(p, on, describe)
		return
	}
	if p.isPending(on) || on.injected && p.SpareInjected {
		return
	}
	tally, doubt := p.tallyFor(on)
	if tally.Count++; describe != nil && len(tally.Examples) < maxExamples {
		finding := describe()
		finding.Doubt = doubt
		tally.Examples = append(tally.Examples, finding)
	}
}

func (p *pass) tallyFor(on basis) (_ *Tally, doubt string) {
	if doubt = p.doubt(on); doubt != "" {
		return &p.Unknown, doubt
	}
	return &p.Proved, ""
}
