// Package measure judges a user's expectations against a run.
package measure

import (
	"maps"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/suggest"
)

// Outcome is what the spans show of a claim.
type Outcome struct {
	Holds bool
	// Unknown is set when they cannot decide it.
	Unknown bool
	Found   string
	// Refusal, if set, says with its place why the claim makes no sense for this run. It is then Unknown.
	Refusal error
	// Violations counts the messages that break the claim, and Findings are the first of them.
	Violations int
	Findings   []rules.Finding
}

// mostFindings keeps a report readable, and its page small, when a whole run is at fault.
const mostFindings = 200

type judge struct {
	*graph.Graph
	claim    expect.Claim
	topology []expect.Component
	// streams are those whose tuples the claim can be about.
	streams []expect.Stream
	// unrecorded counts the emits whose values were needed and are not there, and opaque those whose values are stand-ins.
	unrecorded, opaque int
}

// Judge judges one claim.
func Judge(g *graph.Graph, claim expect.Claim) Outcome {
	if !g.Complete() {
		return Outcome{Unknown: true, Found: "evidence is missing"}
	}
	j := &judge{Graph: g, claim: claim, topology: describe(g.Topology)}
	if g.IsConsumer() && (!j.countsFate() || !j.seesRecords()) {
		return Outcome{Unknown: true, Found: "plain consumers record offsets, and no tuples or tasks; only rejected and owed can be counted, by component"}
	}
	if _, problem := claim.Misfit(j.topology); problem != "" {
		return Outcome{Found: problem}
	}
	if workers := j.workers(); claim.Worker != "" && !slices.Contains(workers, claim.Worker) {
		return Outcome{Found: suggest.Unknown("worker", claim.Worker, workers)}
	}
	j.streams = claim.Streams(j.topology)
	if key, problem := j.mistyped(); problem != "" {
		return Outcome{Unknown: true, Found: problem, Refusal: claim.Refusal(key, problem)}
	}
	var outcome Outcome
	switch {
	case claim.Kind == expect.Every:
		outcome = j.reaches()
	case claim.FoundIn != "":
		outcome = j.foundIn()
	case claim.Kind == expect.Count:
		outcome = j.count()
	case claim.Kind == expect.Values:
		outcome = j.values()
	case claim.Kind == expect.Latency:
		outcome = j.latency()
	}
	if j.unrecorded > 0 {
		return Outcome{Unknown: true, Found: "the values of " + plain.Count(j.unrecorded, "tuple") + " were not recorded, or were cut; set record_values"}
	}
	if j.opaque > 0 {
		return Outcome{Unknown: true, Found: "the recorder could not see all the values of " + plain.Count(j.opaque, "tuple")}
	}
	return outcome
}

// workers names the processes that adopted an assignment, which a launcher does not.
func (j *judge) workers() []string {
	names := map[string]bool{}
	for _, p := range j.Processes {
		if len(p.Assigns) > 0 {
			names[p.Worker] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func describe(t *evidence.Topology) (components []expect.Component) {
	streams := map[string]map[string][]string{}
	for _, c := range t.Components {
		streams[c.ID] = c.Streams
	}
	for _, c := range t.Components {
		described := expect.Component{Name: c.ID, Spout: !c.IsBolt(), Tasks: c.Tasks}
		for name, fields := range c.Streams {
			described.Outputs = append(described.Outputs, expect.Stream{From: c.ID, Name: name, Fields: fields})
		}
		for _, in := range c.Inputs {
			described.Inputs = append(described.Inputs, expect.Stream{From: in.From, Name: in.Stream, Fields: streams[in.From][in.Stream]})
		}
		components = append(components, described)
	}
	return components
}
