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
func Findings(run *Run, examples []rules.Finding, blame bool) []Finding {
	return run.narrator.findings(examples, blame)
}

func (t narrator) findings(examples []rules.Finding, blame bool) (list []Finding) {
	for _, example := range examples {
		finding := Finding{Message: example.Message, Doubt: example.Doubt, SpanIDs: []string{}, Witness: t.witness(example.Spans)}
		if blame && example.Doubt == "" && example.Fault != rules.Nobody {
			finding.Fault = cmp.Or(example.Fault, rules.Engine)
		}
		for _, span := range example.Spans {
			if id := t.SpanID(span); !slices.Contains(finding.SpanIDs, id) {
				finding.SpanIDs = append(finding.SpanIDs, id)
			}
		}
		if len(example.Spans) > 0 {
			finding.TraceID = t.TraceID(example.Spans[0])
			if root := t.RootAbove(example.Spans[0]); root != graph.None {
				finding.MessageID = t.TextOf(root)
			}
		}
		list = append(list, finding)
	}
	return list
}

func (t narrator) witness(spans []int32) []Step {
	steps := []Step{}
	for _, span := range t.inCausalOrder(spans) {
		step := Step{Text: t.sentence(span), TraceID: t.TraceID(span), SpanID: t.SpanID(span)}
		if t.jaegerUI != "" {
			step.Link = fmt.Sprintf("%s/trace/%s?uiFind=%s", strings.TrimRight(t.jaegerUI, "/"), step.TraceID, step.SpanID)
		}
		steps = append(steps, step)
	}
	return steps
}
