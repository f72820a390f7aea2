package rules

import (
	"fmt"
	"iter"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

// Partition reads like "partition orders/3".
func (t Teller) Partition(span int32) string {
	return "partition " + printable.Clip(t.Shape(span).Partition, 120)
}

// Offsets reads like "offset 7" or "offsets 7 to 12".
func Offsets(r ranges.Range) string {
	if r.Len() == 1 {
		return fmt.Sprint("offset ", r.From)
	}
	return fmt.Sprintf("offsets %d to %d", r.From, r.To-1)
}

// Mark reads like "w1 committed offset 8 of partition 0".
func (t Teller) Mark(span int32) string {
	verb := "committed"
	if t.Op(span) == evidence.Resume {
		verb = map[evidence.Word]string{evidence.Stored: "resumed at", evidence.Chosen: "jumped to"}[t.Shape(span).Word]
	}
	return fmt.Sprintf("%s %s offset %d of %s", t.At(span), verb, t.Offset(span), t.Partition(span))
}

// sources yields the partitions of each component. One mistake in its code shows in
// all of them, and again and again, so it gets one finding.
func (p *pass) sources() iter.Seq[[]*graph.Partition] {
	return func(yield func([]*graph.Partition) bool) {
		var order []*evidence.Component
		of := map[*evidence.Component][]*graph.Partition{}
		for _, partition := range p.Partitions {
			if of[partition.Component] == nil {
				order = append(order, partition.Component)
			}
			of[partition.Component] = append(of[partition.Component], partition)
		}
		for i := 0; i < len(order) && yield(of[order[i]]); i++ {
		}
	}
}

// sample counts the records that went wrong in one way, and keeps the earliest.
type sample struct {
	records    int64
	partitions map[*graph.Partition]bool
	// first is labelled with a span of its partition, and mark is the commit or resume in question, or none.
	first ranges.Range
	mark  int32
}

func (p *pass) note(s *sample, records ranges.Range, mark int32) {
	if s.records == 0 {
		s.partitions = map[*graph.Partition]bool{}
	}
	if s.records == 0 || p.End(records.Label) < p.End(s.first.Label) {
		s.first, s.mark = records, mark
	}
	s.records, s.partitions[p.PartitionOf(records.Label)] = s.records+records.Len(), true
}

// inAll is empty if the first of a sample is all of it.
func (s *sample) inAll(unit string) string {
	if s.records == s.first.Len() {
		return ""
	}
	return fmt.Sprintf(". In all that is so of %s in %s", plain.Count(s.records, unit), plain.Count(len(s.partitions), "partition"))
}

// rootless reports, once for each source and standing, the records of a fate that were no roots.
func (p *pass) rootless(fate graph.Fate, on basis) {
	for partitions := range p.sources() {
		var samples [graph.Unanchored + 1]sample
		for _, partition := range partitions {
			for _, s := range partition.Rootless {
				if s.Fate() == fate && p.isLeftBehind(s) {
					p.note(&samples[s.Standing], s.Range, s.PassedBy)
				}
			}
		}
		for standing, s := range samples {
			if s.records > 0 {
				p.report(on.at(s.mark), func() Finding {
					return found(spans(s.first.Label, s.mark), "%s fetched %s of %s, which nobody finished%s%s", p.At(s.first.Label), Offsets(s.first),
						p.Partition(s.first.Label), p.standing(graph.Standing(standing), s.mark), s.inAll("record")).by(p.readerAt(s.first.Label))
				})
			}
		}
	}
}

// isLeftBehind is false while a run goes on and the records may yet be finished.
func (p *pass) isLeftBehind(s graph.Stretch) bool { return !p.Going || p.Ripe(p.LeftBehindBy(s)) }

// standing goes on with a sentence about an unfinished record.
func (t Teller) standing(standing graph.Standing, mark int32) string {
	switch standing {
	case graph.Passed:
		return ". Then " + t.Mark(mark) + ", so the source will not deliver that again"
	case graph.PassedByOther:
		return ". Then " + t.Mark(mark) + ", which no instance on record had committed. One whose spans are not here may have done the work"
	case graph.Vanished:
		return ". A later reading found nothing there: compaction may have removed it, or the reader may have begun too late"
	}
	return ". Nothing shows that the next reader will begin at or below that"
}

// readerAt says whose fault a reader's mistake is.
func (t Teller) readerAt(span int32) string {
	if t.Topology.Component(t.Shape(span).Task).IsConsumer() {
		return Consumer
	}
	return Spout
}

// whyNoMarks is for a rule that found no span of an op to check.
func (p *pass) whyNoMarks(what string) string {
	if len(p.Partitions) == 0 {
		return "no source records its positions"
	}
	return fmt.Sprintf("offsets are recorded, but no %s is, so it is not checked where the source would resume", what)
}
