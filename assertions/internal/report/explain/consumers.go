package explain

import (
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/graph"
)

var (
	instanceUnstopped = Hint{
		"No stop is recorded for WHO: it is still running, or it ended without closing its client and no instance has run in its folder since.",
		"Close the client and verify again, or start an instance in that folder. If it has died, and this is all that it wrote, add --crashed NAME.",
	}
	// A group's members are instances.
	asInstances = strings.NewReplacer("a worker", "an instance", "worker", "instance", "run's folder", "group's folder")
)

// inWordsFor rewords a hint about evidence for a group of plain consumers.
func inWordsFor(g *graph.Graph, hint Hint) Hint {
	switch {
	case !g.IsConsumer():
		return hint
	case hint == stillGoing:
		return instanceUnstopped
	}
	return Hint{asInstances.Replace(hint.Cause), asInstances.Replace(hint.Remedy)}
}
