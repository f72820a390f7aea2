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
	check: func(p *pass) {
		killed := map[string]bool{}
		for i, shape := range p.Each(evidence.Fault) {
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
	roots := p.ResentFor(process)
	if p.IsConsumer() {
		return ""
	} else if len(roots) == 0 {
		return ", and no message was sent again for that"
	}
	ids := make([]string, len(roots))
	for i, root := range roots {
		ids[i] = Quoted(p.TextOf(root))
	}
	return fmt.Sprintf(", which had %s sent again: %s", plain.Count(len(ids), "message"), plain.List(ids))
}
