package assertions

import (
	"slices"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/parallel"
	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/assertions/internal/rules"
)

// bounds are what keeps the verifier's memory flat. docs/contract.md says what each costs.
type bounds struct {
	// window is how many new spans begin a new window, and overflow how many may wait for others in a Watch.
	window, overflow int
	// recall, messages, keys and ranges are how many of each are remembered after they have left a window.
	recall, messages, keys, ranges int
	// shown is how many spans keep their trees for the report, those of findings first.
	shown int
	// grace is how many of the newest spans stay in any case, and patience how long an absent one is awaited.
	grace    int
	patience time.Duration
}

var usualBounds = bounds{
	window: 300_000, overflow: 4_000_000, recall: 1 << 20, messages: 1 << 19, keys: 1 << 20, ranges: 4096,
	shown: 10_000, grace: 10_000, patience: 30 * time.Second,
}

// verifier judges runs window by window. One that is never turned has each run in a single window.
type verifier struct {
	opts Options
	bounds
	collector evidence.Collector
	pasts     map[*evidence.Run]*past
}

// past is all that is kept of a run's earlier windows, beside their spans.
type past struct {
	graph  graph.Past
	checks map[string]*rules.Past
	report report.Past
}

func newVerifier(opts Options) *verifier {
	v := &verifier{opts: opts, bounds: usualBounds, pasts: map[*evidence.Run]*past{}}
	if opts.bounds != nil {
		v.bounds = *opts.bounds
	}
	v.collector.Recall = v.recall
	return v
}

// hasWindows is false if the options need every span at the end.
func (o Options) hasWindows() bool { return !o.Whole && o.Expect == nil }

func (v *verifier) pastOf(run *evidence.Run) *past {
	if v.pasts[run] == nil {
		p := &past{checks: map[string]*rules.Past{}}
		p.graph.Settings = graph.Settings{Crashed: v.opts.Crashed, MaxSkew: v.opts.MaxSkew, Grace: v.grace, Crowd: v.window, Patience: v.patience, Messages: v.messages, Ranges: v.ranges}
		for _, id := range rules.IDs(rules.Rules, rules.Warnings) {
			p.checks[id] = &rules.Past{}
		}
		v.pasts[run] = p
	}
	return v.pasts[run]
}

func (v *verifier) settings() rules.Settings {
	return rules.Settings{MaxSkew: v.opts.MaxSkew, SpareInjected: v.opts.ExcuseFaults, Keys: v.keys}
}

// isDue waits for as many new spans as were kept, so that a window which cannot close costs no more than twice.
func (v *verifier) isDue(run *evidence.Run) bool {
	return v.opts.hasWindows() && run.Fresh >= max(v.window, run.Kept)
}

// turnDue begins a new window in each of the runs that has enough new spans.
func (v *verifier) turnDue(runs []*evidence.Run, mayOverflow bool) {
	for _, run := range runs {
		if v.isDue(run) {
			run.Arrange()
			v.turn(graph.Build(run, &v.pastOf(run).graph, false), mayOverflow)
		}
	}
}

// turn judges for good what can be, and lets it go.
func (v *verifier) turn(g *graph.Graph, mayOverflow bool) {
	defer v.collector.Recount()
	past, settings := v.pastOf(g.Run), v.settings()
	forced := mayOverflow && g.Kept > v.overflow
	if !v.opts.hasWindows() || !g.CanClose() && (!forced || g.Topology == nil) {
		g.Next(g.Roles())
		return
	}
	checks := rules.For(g, slices.Concat(rules.Rules, rules.Warnings))
	if forced && !g.Marked() { // without marks, nothing but the end can prove an absence for good
		g.Blur(evidence.BlurOverflow)
	}
	for n := 0; forced && n < len(checks); n++ {
		checks[n].Freeze(g, settings, past.checks[checks[n].ID])
	}
	g.Advance(forced)
	spans := make([][]int32, 1+len(checks))
	parallel.For(len(checks), func(i int) { spans[i] = checks[i].Hold(g, settings, past.checks[checks[i].ID]) })
	closing := g.Close(slices.Concat(spans...), forced)
	parallel.For(1+len(checks), func(i int) {
		if i == 0 {
			spans[0] = past.report.Close(closing.Graph)
			return
		}
		check := checks[i-1]
		check.Close(closing.Graph, settings, past.checks[check.ID])
		spans[i] = past.checks[check.ID].Shown(g)
	})
	shown := append(slices.Concat(spans[1:]...), spans[0]...)
	roles := closing.Roles(shown[:min(len(shown), v.shown)])
	parallel.Do(func() { past.report.Retire(g, roles) }, func() { closing.Remember(roles) })
	g.Next(roles)
}
