package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
)

var soundCommit = Rule{
	ID: "sound-commit", Unit: "commit", OfConsumers: true,
	Text:    "each came after every record that was fetched below it was done or rejected",
	Meaning: "When a position is committed, every record that was fetched below it is done or rejected.",
	Matters: "The source never delivers what lies below a commit, so a crash or a rebalance at that moment loses those records, whether or not one came.",
	Causes:  "Automatic commits beside work in the background; a commit on poll; handlers side by side, of which a later one is marked first; a failed record that is passed over; a batch that is marked before it is stored, or dropped in a rebalance.",
	Fault:   "That of the spout or consumer which committed.",
	atEnd:   true,
	hold: func(p *pass, hold func(int32)) {
		for _, root := range p.HoldsForReaders() {
			hold(root)
		}
	},
	check: func(p *pass) {
		if p.Checked = p.Count(evidence.Commit); p.Checked == 0 {
			p.Idle = p.whyNoMarks("commit")
		}
		for partitions := range p.sources() {
			p.checkCommits(partitions)
		}
	},
}

func (p *pass) checkCommits(partitions []*graph.Partition) {
	var proved, doubted, foreign sample
	for _, partition := range partitions {
		var unbroken, all ranges.List
		for _, reader := range partition.Readers {
			if all = append(all, reader.Early...); reader.Process.Unbroken() {
				unbroken = append(unbroken, reader.Early...)
			}
		}
		for _, records := range unbroken.UnionBy(func(a, b int32) bool { return p.End(a) < p.End(b) }) {
			p.note(&proved, records, records.Label)
		}
		early := all.Union()
		for _, records := range early {
			p.note(&doubted, records, records.Label)
		}
		for _, s := range partition.Unfinished {
			if s.Standing == graph.Passed && p.Op(s.PassedBy) == evidence.Commit && p.isLeftBehind(s) {
				for _, records := range (ranges.Set{s.Range}).Without(early) {
					p.note(&foreign, records, s.PassedBy)
				}
			}
		}
	}
	if proved.records == 0 {
		proved = doubted
	}
	if proved.records > 0 {
		p.report(basis{unbroken: p.Shape(proved.mark).Process}, func() Finding { return p.earlyCommit(proved) })
	} else if s := foreign; s.records > 0 {
		p.report(dagger.at(s.mark), func() Finding {
			return found(spans(s.mark, s.first.Label), "%s without having read %s, which %s had fetched and nobody finished%s",
				p.Mark(s.mark), Offsets(s.first), p.At(s.first.Label), s.inAll("record")).by(p.readerAt(s.mark))
		})
	}
}

// earlyCommit shows the fetch of the first record that a commit passed, and how that record ended.
func (p *pass) earlyCommit(s sample) Finding {
	fetch, finish := none, none
	for _, reader := range p.PartitionOf(s.mark).Readers {
		for _, step := range reader.Steps {
			if op := p.Op(step); p.Shape(step).Place != p.Shape(s.mark).Place || op == evidence.Resume || op == evidence.Commit || op == evidence.Gone {
				continue
			}
			if records := p.RecordsOf(step); records.From <= s.first.From && s.first.From < records.To {
				if p.Op(step) != evidence.Done && (fetch == none || step < s.mark) {
					fetch = step
				}
				if finish == none {
					finish = p.Finishing(step)
				}
			}
		}
	}
	then := "It never finished offset %d"
	if finish != none {
		then = "It finished offset %d only afterwards, and a crash between the two would have lost it"
	}
	return found(spans(s.mark, fetch, finish), "%s before it had finished %s. "+then+"%s",
		p.Mark(s.mark), Offsets(s.first), s.first.From, s.inAll("record")).by(p.readerAt(s.mark))
}
