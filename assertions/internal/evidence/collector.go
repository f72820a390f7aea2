// Package evidence keeps the contract spans of an export, puts them in an
// order that does not depend on the files, and says whether any are missing.
package evidence

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// Collector sorts spans into runs. The zero Collector is ready.
type Collector struct {
	// Foreign counts the spans that are not the contract's.
	Foreign export.Tally

	runs map[string]*Run
	// size counts spans, targets and links, each of which takes an int32 position.
	size int64
	// serial is that of the resource whose run and process the decoder holds.
	serial  uint64
	decoder decoder
}

// Add takes one span.
func (c *Collector) Add(span *export.Span) {
	d := &c.decoder
	if d.load(span.Attributes); !d.has(attrOp) {
		c.Foreign.Add(span)
		return
	}
	if c.size += int64(1 + len(span.Links) + len(d.value(attrTargets).Items)); c.size >= math.MaxInt32 {
		return
	}
	if span.Resource.Serial != c.serial {
		c.serial = span.Resource.Serial
		d.run = c.run(resourceText(span.Resource, contract.AttrRun))
		d.process = d.run.process(resourceText(span.Resource, contract.AttrInstance))
	}
	d.process.arrivals.Append(d.decode(span))
}

// Runs ends the collecting, and returns the runs in the order of their ids.
func (c *Collector) Runs() ([]*Run, error) {
	if c.size >= math.MaxInt32 {
		return nil, errors.New("the export has over two billion spans, links and copies, which is more than verify can hold")
	}
	var runs []*Run
	for _, id := range slices.Sorted(maps.Keys(c.runs)) {
		c.runs[id].arrange()
		runs = append(runs, c.runs[id])
	}
	return runs, nil
}

func (c *Collector) run(id []byte) *Run {
	run := c.runs[string(id)]
	if run == nil {
		if c.runs == nil {
			c.runs = map[string]*Run{}
		}
		run = &Run{ID: string(id), processes: map[string]*Process{}}
		c.runs[run.ID] = run
	}
	return run
}

func resourceText(resource *export.Resource, key string) []byte {
	for _, attribute := range resource.Attributes {
		if string(attribute.Key) == key && attribute.Kind == export.String {
			return attribute.Text
		}
	}
	return nil
}
