// Package evidence keeps the contract spans of an export, puts them in an
// order that does not depend on the files, and says whether any are missing.
package evidence

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/stormproof/stormproof/internal/export"
)

// Collector is the export.Sink that sorts spans into runs. The zero Collector is ready.
type Collector struct {
	// Foreign counts the spans that are not the contract's.
	Foreign export.Tally
	// Messaging counts those of them that follow OpenTelemetry's messaging conventions.
	Messaging int
	// Recall is how many spans of each run are remembered after they have left its window.
	Recall int
	// Around, if set, is called for each commit of a batch, which it makes. That returns the runs which have grown.
	Around func(commit func() []*Run)

	runs  map[string]*Run
	pools pools
	// size counts spans, targets and links, each of which takes an int32 position.
	size       int64
	overflowed bool
	// traces and texts give the run's number for each of a pile's.
	traces, texts []int32
	order         []int32
}

// NewBatch returns a batch that commits to c.
func (c *Collector) NewBatch() export.Batch {
	return &batch{collector: c, sources: map[[2]string]*source{}}
}

// Varies is false for the attributes that decide a span's Shape.
func (*Collector) Varies(key []byte) bool { return varies(key) }

func (c *Collector) take(b *batch) (grown []*Run) {
	c.Messaging += b.messaging
	for _, f := range b.foreign {
		c.Foreign.AddFrom(f.service, f.count)
	}
	if c.size += b.size; c.size >= math.MaxInt32 {
		c.overflowed = true
		return nil
	}
	for _, s := range b.filled {
		grown = append(grown, c.run(s.runID))
		c.takePile(s, s.pile)
	}
	return grown
}

// takePile turns the pile's positions into the run's.
func (c *Collector) takePile(s *source, p *pile) {
	run := c.run(s.runID)
	process := run.process(s.processID)
	c.traces = run.traces.AddAll(c.traces[:0], p.traces)
	c.texts = run.texts.AddAll(c.texts[:0], int32(len(p.textEnds)), p.text)
	firstLink, firstOffset := run.links.Len(), run.offsets.Len()
	for _, offset := range p.offsets {
		run.offsets.Append(offset)
	}
	for _, link := range p.links {
		run.links.Append(Ref{link.id, uint64(c.traces[link.trace])})
	}
	var lowest int64 = math.MaxInt64
	for i := range p.spans {
		span := &p.spans[i]
		lowest = min(lowest, span.seq)
		shape := &s.shapes[span.shape]
		if shape.position == None {
			shape.position = run.adoptShape(process, shape)
		}
		if span.shape, span.trace = shape.position, c.traces[span.trace]; shape.links > 0 {
			span.extra += firstLink
		} else {
			span.extra += firstOffset
		}
		if span.text != None {
			span.text = c.texts[span.text]
		}
	}
	for _, v := range p.values {
		run.values[Ref{p.spans[v.span].id, uint64(p.spans[v.span].trace)}] = c.texts[v.text]
	}
	c.order = orderOfPile(c.order, p.spans, process.lastArrived)
	if process.through > 0 && lowest <= process.through {
		c.order = slices.DeleteFunc(c.order, func(i int32) bool {
			old := p.spans[i].seq <= process.through
			if old {
				run.checkTwin(process, &p.spans[i])
			}
			return old
		})
	}
	if n := len(c.order); n > 0 {
		process.lastArrived, run.Fresh = max(process.lastArrived, p.spans[c.order[n-1]].seq), run.Fresh+n
	}
	process.arrivals.add(p.spans, c.order, &c.pools)
}

// Open returns the runs between two windows, in the order of their ids.
func (c *Collector) Open() []*Run {
	return slices.SortedFunc(maps.Values(c.runs), func(a, b *Run) int { return cmp.Compare(a.ID, b.ID) })
}

// Recount follows the windows of all runs.
func (c *Collector) Recount() {
	c.size = 0
	for _, r := range c.runs {
		c.size += int64(r.Kept+r.Fresh) + int64(r.links.Len())
	}
}

// Runs ends the collecting, and returns the runs in the order of their ids.
func (c *Collector) Runs(in *export.Input) ([]*Run, error) {
	if c.overflowed {
		return nil, errors.New("the export has over two billion spans, links and copies, which is more than verify can hold")
	}
	var runs []*Run
	for _, run := range c.Open() {
		run.Arrange()
		runs = append(runs, run.apart()...)
	}
	return addFiles(runs, in), nil
}

func (c *Collector) run(id string) *Run {
	run := c.runs[id]
	if run == nil {
		if c.runs == nil {
			c.runs = map[string]*Run{}
		}
		run = &Run{ID: id, recall: c.Recall, pools: &c.pools, processes: map[string]*Process{}, values: map[Ref]int32{}}
		c.runs[id] = run
	}
	return run
}
