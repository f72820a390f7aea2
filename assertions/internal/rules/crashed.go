package rules

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/plain"
)

var crashed = Rule{
	ID: "crashed", Unit: "process", OfConsumers: true,
	Text:    "died without stopping; what was recorded until then is all here",
	Meaning: "A worker died without stopping.",
	Matters: "Its state is gone, and rules excuse the tuples that it had in flight.",
	Causes:  "A kill, a lack of memory, or a panic outside any task. Its log may say which.",
	Fault:   "The spans cannot tell.",
	atEnd:   true,
	check: func(p *pass) {
		killed := map[string]bool{}
		for i, shape := range p.Whole().Each(evidence.Fault) {
			kind, _, _ := strings.Cut(p.TextOf(i), ":")
			killed[shape.Victim] = killed[shape.Victim] || kind == "kill" || kind == "restart"
		}
		for _, process := range p.Processes {
			if process.State == evidence.Lost && (!p.SpareInjected || !killed[process.ID]) {
				p.report(present, func() Finding {
					return found(spans(process.Start), "%s died after recording %s%s", process.Name(), plain.Count(process.Spans, "span"), p.resentText(process))
				})
			}
		}
	},
}

func (p *pass) resentText(process *evidence.Process) string {
	resent := p.Resent()[process]
	if p.IsConsumer() {
		return ""
	} else if resent.Count == 0 {
		return ", and no message was sent again for that"
	}
	ids := make([]string, resent.Count)
	for i, id := range resent.IDs {
		ids[i] = Quoted(id)
	}
	return fmt.Sprintf(", which had %s sent again: %s", plain.Count(resent.Count, "message"), plain.List(ids))
}
