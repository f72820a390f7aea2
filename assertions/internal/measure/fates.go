package measure

import (
	"iter"

	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/internal/plain"
)

// fates has the things that are classes of the account.
var fates = map[string]graph.Fate{expect.Rejected: graph.Rejected, expect.Owed: graph.Owed}

func (j *judge) countsFate() bool {
	_, is := fates[j.claim.Thing]
	return is
}

// firstRoot stands for a message in a selection, since its last may be a dead letter on another stream.
func (j *judge) firstRoot(m *graph.Message) event { return j.eventAt(j.AttemptsOf(m.LastRoot)[0]) }

func (j *judge) eachOfFate(visit func(event)) {
	for m := range j.Messages() {
		if j.FateOf(m) == fates[j.claim.Thing] {
			visit(j.firstRoot(m))
		}
	}
}

// partitions yields those of the components that the claim covers.
func (j *judge) partitions() iter.Seq[*graph.Partition] {
	return func(yield func(*graph.Partition) bool) {
		for _, p := range j.Partitions {
			if p.Component != nil && j.claim.Covers(j.topology[p.Component.Number]) && !yield(p) {
				return
			}
		}
	}
}

// seesRecords reports whether the claim can select records that were no roots, of which only the component is known.
func (j *judge) seesRecords() bool {
	c := j.claim
	return c.Worker == "" && c.Task == 0 && c.Stream == "" && c.Where == nil && (c.Per == "" || c.Per == "component")
}

func (j *judge) addRecords(counts map[string]int) {
	for p := range j.partitions() {
		counts[j.groupOf("", p.Component.Tasks[0])] += int(p.Records[fates[j.claim.Thing]])
	}
}

func (j *judge) recordSlack() (s slack) {
	for p := range j.partitions() {
		s.more += int(p.Records[fates[j.claim.Thing]])
	}
	s.why = plain.Count(s.more, "record") + " never became a tuple, and can be selected only by component"
	return s
}
