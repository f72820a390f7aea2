package measure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/plain"
)

// arrivals sorts the selected messages by whether they got to a bolt.
type arrivals struct {
	*judge
	// upstream has the components from which streams lead to the bolt.
	upstream map[string]bool
	// atBolt finds a copy that the bolt acked, and onTheWay the last that was acked upstream.
	atBolt, onTheWay graph.Ends
	// inherited finds a copy upstream that an earlier run applied, below which a tree may be cut short.
	inherited func() graph.Ends

	arrived, lost, open, rejected, owed, earlier int
	// unsent counts the records that are done or lost, and were never emitted.
	unsent int
	// endedAt counts the done messages that did not arrive, by the component where their trees ended.
	endedAt map[string]int
	// elsewhere has the spouts that are left out.
	elsewhere map[string]bool
	// unanchoring has the bolts that emit without an anchor.
	unanchoring map[string]bool
	first       examples
	findings    []rules.Finding
}

func (j *judge) reaches() Outcome {
	a := &arrivals{
		judge: j, upstream: expect.Upstream(j.topology, j.claim.Reaches),
		endedAt: map[string]int{}, elsewhere: map[string]bool{}, unanchoring: map[string]bool{},
	}
	a.atBolt = j.Ends(func(c *graph.Copy) bool { return j.ackedBy(c) == j.claim.Reaches })
	a.onTheWay = j.Ends(func(c *graph.Copy) bool { return a.upstream[j.ackedBy(c)] })
	a.inherited = sync.OnceValue(func() graph.Ends {
		return j.Ends(func(c *graph.Copy) bool { return j.Effect(c) == evidence.Inherited && a.upstream[j.ackedBy(c)] })
	})
	for _, route := range j.Routes {
		if route.Component.IsBolt() && route.Anchors == 0 {
			a.unanchoring[route.Component.ID] = true
		}
	}
	for m := range j.Messages() {
		a.add(m)
	}
	if j.seesRecords() {
		a.addRootless()
	}
	total := a.arrived + a.unsent + a.first.count + a.open + a.rejected + a.owed + a.earlier
	if total == 0 {
		return Outcome{Found: "there is no such message"}
	}
	failed := a.first.count+a.unsent > 0
	return Outcome{Holds: !failed, Unknown: !failed && a.open > 0, Found: a.words(total), Violations: a.first.count, Findings: a.findings}
}

// ackedBy names the bolt whose first answer to a copy was an ack, or is empty.
func (j *judge) ackedBy(c *graph.Copy) string {
	if !j.Acked(c) {
		return ""
	}
	return j.componentOf(j.LegOf(c).Target)
}

func (a *arrivals) add(m *graph.Message) {
	root := a.firstRoot(m)
	if !a.selects(root) {
		return
	}
	if spout := a.componentOf(root.task); !a.upstream[spout] {
		a.elsewhere[spout] = true
		return
	}
	switch a.FateOf(m) {
	case graph.Done:
		a.addDone(m)
	case graph.Lost:
		a.lost++
		a.blame(m.LastRoot, func() (string, []int32) {
			ending, spans := rules.Teller{Graph: a.Graph}.Ending(a.EmitAt(m.LastRoot))
			return "it was lost: its last attempt " + ending, spans
		})
	case graph.Rejected:
		a.rejected++
	case graph.Owed:
		a.owed++
	default:
		a.open++
	}
}

func (a *arrivals) addDone(m *graph.Message) {
	done := graph.None
	for _, root := range a.AttemptsOf(m.LastRoot) {
		if !a.EmitAt(root).Accepted() {
			continue
		}
		if done = root; a.atBolt.Of(root) != nil {
			a.arrived++
			return
		}
	}
	if a.Lives != nil && a.inherited().Of(done) != nil {
		a.earlier++
		return
	}
	end, last := a.componentOf(a.Shape(done).Task), a.onTheWay.Of(done)
	if last != nil {
		end = a.ackedBy(last)
	}
	a.endedAt[end]++
	a.blame(done, func() (string, []int32) {
		if last == nil {
			return fmt.Sprintf("its tree ended at %s, which sent it to no bolt that leads to %s", end, a.claim.Reaches), a.path(done, nil)
		}
		text := fmt.Sprintf("its tree ended at %s, which acked it and sent nothing on towards %s", end, a.claim.Reaches)
		if a.unanchoring[end] {
			text += ", unless without an anchor, as it did with some tuples"
		}
		return text, a.path(done, last)
	})
}

// addRootless adds the records that a spout fetched and made no root of, which have no tree to show.
func (a *arrivals) addRootless() {
	for p := range a.partitions() {
		if a.upstream[p.Component.ID] {
			a.unsent += int(p.Records[graph.Done] + p.Records[graph.Lost])
			a.open += int(p.Records[graph.Open])
			a.rejected += int(p.Records[graph.Rejected])
			a.owed += int(p.Records[graph.Owed])
		}
	}
}

// blame counts a message, and has the first ones told.
func (a *arrivals) blame(root int32, tell func() (text string, spans []int32)) {
	if a.first.add(rules.Quoted(a.TextOf(root)), 1); len(a.findings) < mostFindings {
		text, spans := tell()
		a.findings = append(a.findings, rules.Finding{Message: text, Spans: spans})
	}
}

// path returns the spans that tell of a root, of a copy in its tree if there is one, and of its outcome.
func (j *judge) path(root int32, c *graph.Copy) []int32 {
	spans := []int32{root, j.EmitAt(root).Settle}
	if c != nil {
		spans = slices.Insert(spans, 1, c.Transfer, c.Answer)
	}
	return slices.DeleteFunc(spans, func(span int32) bool { return span == graph.None })
}

func (a *arrivals) words(total int) string {
	text := fmt.Sprintf("%s of %s did", plain.Number(a.arrived), plain.Count(total, "message")) + a.first.as("did not")
	var causes []string
	mostFirst := func(x, y string) int { return cmp.Or(a.endedAt[y]-a.endedAt[x], cmp.Compare(x, y)) }
	for _, component := range slices.SortedFunc(maps.Keys(a.endedAt), mostFirst) {
		causes = append(causes, plain.Number(a.endedAt[component])+" ended at "+component)
	}
	if a.lost > 0 {
		causes = append(causes, plain.Number(a.lost)+" lost")
	}
	if len(causes) > 0 {
		text += ": " + strings.Join(causes, ", ")
	}
	text += besides(a.unsent, "fetched and never emitted") + besides(a.open, "open") + besides(a.rejected, "rejected") + besides(a.owed, "owed") +
		besides(a.earlier, "left to an earlier run")
	if len(a.elsewhere) > 0 {
		text += "; left out, since no stream leads from there: " + plain.List(slices.Sorted(maps.Keys(a.elsewhere)))
	}
	return text
}

func besides(n int, what string) string {
	if n == 0 {
		return ""
	}
	return "; " + plain.Number(n) + " " + what
}
