package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/rules"
)

// Findings gives each example its ids and its witness. With blame, a proved one also says whose fault it is.
func Findings(g *graph.Graph, examples []rules.Finding, blame bool, jaegerUI string) (list []Finding) {
	for _, example := range examples {
		finding := Finding{Message: example.Message, Doubt: example.Doubt, SpanIDs: []string{}, Witness: witness(g, example.Spans, jaegerUI)}
		if blame && example.Doubt == "" {
			finding.Fault = cmp.Or(example.Fault, rules.Engine)
		}
		for _, span := range example.Spans {
			if id := g.SpanID(span); !slices.Contains(finding.SpanIDs, id) {
				finding.SpanIDs = append(finding.SpanIDs, id)
			}
		}
		if len(example.Spans) > 0 {
			finding.TraceID = g.TraceID(example.Spans[0])
			if root := g.RootAbove(example.Spans[0]); root != graph.None {
				finding.MessageID = g.TextOf(root)
			}
		}
		list = append(list, finding)
	}
	return list
}

func witness(g *graph.Graph, spans []int32, jaegerUI string) []Step {
	teller, steps := narrator{rules.Teller{Graph: g}}, []Step{}
	for _, span := range teller.inCausalOrder(spans) {
		step := Step{Text: teller.sentence(span), TraceID: g.TraceID(span), SpanID: g.SpanID(span)}
		if jaegerUI != "" {
			step.Link = fmt.Sprintf("%s/trace/%s?uiFind=%s", strings.TrimRight(jaegerUI, "/"), step.TraceID, step.SpanID)
		}
		steps = append(steps, step)
	}
	return steps
}
