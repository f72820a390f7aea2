package rules

import (
	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
)

var noSkip = Rule{
	ID: "no-skip", Unit: "resume", OfConsumers: true,
	Text:    "no reader began beyond a record that was neither done nor rejected",
	Meaning: "No reader resumes beyond a record that was neither done nor rejected.",
	Matters: "Nobody will read that record again.",
	Causes:  "A reader that starts at the end of the log, or one record late; a seek; offsets that were reset or had expired.",
	Fault:   "That of the spout or consumer which resumed, or of whoever moved its offsets.",
	atEnd:   true,
	check: func(p *pass) {
		if p.Checked = p.Count(evidence.Resume); p.Checked == 0 {
			p.Idle = p.whyNoMarks("resume")
		}
		for partitions := range p.sources() {
			p.checkResumes(partitions)
		}
	},
}

func (p *pass) checkResumes(partitions []*graph.Partition) {
	var skipped, unread sample
	for _, partition := range partitions {
		var all ranges.List
		for _, reader := range partition.Readers {
			all = append(all, reader.Early...)
		}
		early := all.Union()
		for _, s := range partition.Unfinished {
			if s.Standing != graph.Passed || !p.isLeftBehind(s) {
				continue
			}
			p.Idle = "records were left behind by a commit, which is for sound-commit to report"
			if p.Op(s.PassedBy) == evidence.Resume {
				for _, records := range (ranges.Set{s.Range}).Without(early) {
					p.note(&skipped, records, s.PassedBy)
				}
			}
		}
		for _, offsets := range partition.Unread {
			p.note(&unread, offsets, offsets.Label)
		}
	}
	if s := skipped; s.records > 0 {
		p.report(dagger.at(s.mark), func() Finding {
			return found(spans(s.mark, s.first.Label), "%s, beyond %s, which %s had fetched and nobody finished%s",
				p.Mark(s.mark), Offsets(s.first), p.At(s.first.Label), s.inAll("record")).by(p.readerAt(s.mark))
		})
	} else if s := unread; s.records > 0 {
		p.report(basis{doubt: DoubtUnread}.at(s.mark), func() Finding {
			return found(spans(s.mark), "%s, although no reader on record came by %s%s", p.Mark(s.mark), Offsets(s.first), s.inAll("offset"))
		})
	}
}
