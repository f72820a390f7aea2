package graph

import (
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/ranges"
)

// A partition is judged anew in each window, from the steps that were kept and from the offsets of those that were let go.

// partitionPast has the records of the steps that were let go. All of them were finished.
type partitionPast struct {
	// closed is labelled by Fate, and again has those that were fetched twice.
	fetched, again, rooted, closed ranges.Set
	readers                        map[int32]*readerPast
	// Below floor only the records of kept steps are remembered. records and refetched count the others.
	floor     int64
	records   [Fates]int64
	refetched int64
	fetches   bool
}

type readerPast struct {
	survey
	finished ranges.Set
}

// commitsKept is how many of a reader's last commits stay, at any of which the next reader may resume.
const commitsKept = 4

func isReading(op evidence.Op) bool { return evidence.Resume <= op && op <= evidence.Commit }

// wasFinished reports whether the root of a message that was let go had the same position.
func (g *Graph) wasFinished(root int32) bool {
	p := g.PartitionOf(root)
	return p != nil && p.past.rooted.At(g.Offset(root)) != None
}

// HoldsForReaders returns the roots that a commit has passed, or may yet pass, without their reader having finished them.
func (g *Graph) HoldsForReaders() (hold []int32) {
	for _, p := range g.Partitions {
		for _, r := range p.Readers {
			for _, i := range r.Steps {
				if g.Op(i) == evidence.Emit && !g.isPassable(r, i) {
					hold = append(hold, i)
				}
			}
		}
	}
	return hold
}

// isPassable reports whether no commit of a reader can be held against the records of its root or fetch.
func (g *Graph) isPassable(r *Reader, step int32) bool {
	records, horizon := g.RecordsOf(step), r.Process.Horizon()
	if r.Early.Meets(records) {
		return false
	}
	if finish := g.Finishing(step); finish != None && finish < horizon || r.Process.Over() {
		return true
	}
	if r.passable == nil {
		passable := slices.Clone(ranges.List(r.past.finished))
		var resumed int64
		for _, i := range r.Steps {
			if finish := g.Finishing(i); finish != None && finish < horizon {
				passable.Add(g.RecordsOf(i).Labelled(0))
			} else if g.Op(i) == evidence.Resume && i < horizon {
				resumed = g.Offset(i)
			}
		}
		passable.Add(ranges.Range{To: resumed})
		r.passable = append(ranges.Set{}, passable.Union()...)
	}
	return r.passable.Covers(records)
}

// retireReadings follows the roles of the roots.
func (c *Closing) retireReadings(roles []evidence.Role) {
	for _, p := range c.Partitions {
		finished := slices.Concat(ranges.List(p.past.rooted), ranges.List(p.past.closed))
		needed := c.neededMarks(p)
		for _, r := range p.Readers {
			for _, i := range r.Steps {
				if op := c.Op(i); op == evidence.Emit && roles[i] != evidence.Unjudged || op == evidence.Done && i < r.Process.Horizon() {
					finished.Add(c.RecordsOf(i).Labelled(0))
				}
			}
		}
		settled := finished.Union()
		for _, r := range p.Readers {
			for _, i := range r.Steps {
				if i < r.Process.Horizon() && !c.held[i] && c.isSpent(r, i, settled, needed) {
					roles[i] = evidence.Retired
				}
			}
		}
	}
}

func (c *Closing) isSpent(r *Reader, step int32, settled ranges.Set, needed map[int32]bool) bool {
	switch c.Op(step) {
	case evidence.Gone:
		return true
	case evidence.Done:
		return c.forced || !r.Early.Meets(c.RecordsOf(step))
	case evidence.Fetch:
		return c.forced || settled.Covers(c.RecordsOf(step)) && c.isPassable(r, step)
	case evidence.Commit:
		// What it passes may have been fetched by a process whose spans are behind.
		return !needed[step] && (c.forced || c.Lingered(step))
	}
	return false
}

// neededMarks are the commits that a finding has or could have.
func (c *Closing) neededMarks(p *Partition) map[int32]bool {
	needed, resumes := map[int32]bool{}, map[int64]bool{}
	for _, s := range p.Unfinished {
		needed[s.PassedBy] = true
	}
	for _, mark := range p.Marks {
		if c.Op(mark) == evidence.Resume {
			resumes[c.Offset(mark)] = true
		}
	}
	for _, r := range p.Readers {
		for _, records := range r.Early {
			needed[records.Label] = !c.forced
		}
		for _, pair := range r.Backward {
			needed[pair.Earlier], needed[pair.Later] = !c.forced, !c.forced
		}
		below, _ := slices.BinarySearch(r.Commits, r.Process.Horizon())
		for _, commit := range r.Commits[max(0, below-commitsKept):below] {
			needed[commit] = true
		}
		highest := None
		for _, i := range r.Steps {
			switch op := c.Op(i); {
			case i >= r.Process.Horizon():
			case op == evidence.Resume:
				needed[highest], highest = true, None
			case op == evidence.Commit:
				if resumes[c.Offset(i)] {
					needed[i] = true
					delete(resumes, c.Offset(i))
				}
				if highest == None || c.Offset(i) > c.Offset(highest) {
					highest = i
				}
			}
		}
		needed[highest] = true
	}
	return needed
}

func (c *Closing) rememberReadings(roles []evidence.Role) {
	for _, p := range c.Partitions {
		past := p.past
		fetched, rooted, closed := slices.Concat(ranges.List(past.fetched), ranges.List(past.again)), ranges.List(past.rooted), ranges.List(past.closed)
		var kept ranges.List
		for _, r := range p.Readers {
			finished := ranges.List(r.past.finished)
			for _, i := range r.Steps {
				op := c.Op(i)
				if op == evidence.Resume || op == evidence.Commit || op == evidence.Gone {
					continue
				}
				switch records := c.RecordsOf(i).Labelled(0); {
				case roles[i] == evidence.Unjudged:
					kept.Add(records)
				case op == evidence.Fetch:
					fetched.Add(records)
				case op == evidence.Done:
					closed.Add(c.closure(i))
					finished.Add(records)
				default:
					if rooted.Add(records); c.Finishing(i) != None {
						finished.Add(records)
					}
				}
			}
			r.past.survey, r.past.finished = c.surveyUpTo(r, r.Process.Horizon()), finished.Union()
			r.past.absent = ranges.List(r.past.absent.Union())
		}
		past.fetched, past.again, past.rooted, past.closed, past.fetches = fetched.Union(), fetched.Repeated(), rooted.Union(), closed.Union(), p.Fetches
		past.trim(kept.Union(), c.past.Ranges)
	}
}

// trim forgets the lowest offsets once they lie in too many ranges, as those of a compacted topic do.
func (p *partitionPast) trim(kept ranges.Set, most int) {
	sets := []*ranges.Set{&p.fetched, &p.again, &p.rooted, &p.closed}
	for _, r := range p.readers {
		sets = append(sets, &r.finished, (*ranges.Set)(&r.absent))
	}
	for _, set := range sets {
		if len(*set) > most {
			p.floor = max(p.floor, (*set)[len(*set)-most].From)
		}
	}
	if p.floor == 0 {
		return
	}
	forgotten := ranges.Set{{To: p.floor}}.Without(kept)
	records, refetched := closedRecords(p.fetched.Without(p.rooted), p.closed), p.again.Len()
	for _, set := range sets {
		*set = set.Without(forgotten)
	}
	for fate, left := range closedRecords(p.fetched.Without(p.rooted), p.closed) {
		p.records[fate] += records[fate] - left
	}
	p.refetched += refetched - p.again.Len()
}
