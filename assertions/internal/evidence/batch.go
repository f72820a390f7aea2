package evidence

import (
	"bytes"
	"slices"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// batch decodes spans without touching the Collector, until it is committed.
type batch struct {
	collector *Collector
	decoder
	sources map[[2]string]*source
	// serial is that of the resource whose source the decoder holds.
	serial uint64
	// filled lists the sources that have a pile, and spare the piles that none has.
	filled []*source
	spare  []*pile
	// size is the batch's part of Collector.size.
	size    int64
	foreign []foreignSpans
	// messaging is the batch's part of Collector.Messaging.
	messaging int
}

// source is what one batch knows of one process of one run.
type source struct {
	runID, processID string
	// shapeNumbers gives the position in shapes for each key.
	shapeNumbers map[string]int32
	shapes       []draftedShape
	pile         *pile
}

type draftedShape struct {
	*Shape
	hasTask bool
	// position is that in Run.Shapes, or None until a span of the shape is committed.
	position int32
}

type foreignSpans struct {
	service []byte
	count   int
}

// Add takes one span.
func (b *batch) Add(in *export.Span) {
	if in.Pattern != nil && in.Pattern.Memo != nil {
		if in.Resource.Serial != b.serial {
			b.turnTo(in.Resource)
		}
		if known := in.Pattern.Memo.(*precedent); known.source == b.source && known.follow(in) {
			b.size += known.size
			return
		}
	}
	if b.load(in.Attributes); !b.has(attrOp) && !b.has(attrSeq) {
		b.addForeign(in)
		return
	}
	size := int64(1 + len(in.Links) + len(b.value(attrTargets).Items))
	if b.size += size; in.Resource.Serial != b.serial {
		b.turnTo(in.Resource)
	}
	b.decode(in)
	if in.Pattern != nil {
		b.setPrecedent(in, size)
	}
}

func (b *batch) addForeign(in *export.Span) {
	if slices.ContainsFunc(in.Attributes, func(a export.Attribute) bool { return bytes.HasPrefix(a.Key, []byte("messaging.")) }) {
		b.messaging++
	}
	service := in.Resource.Service()
	if last := len(b.foreign) - 1; last >= 0 && bytes.Equal(b.foreign[last].service, service) {
		b.foreign[last].count++
	} else {
		b.foreign = append(b.foreign, foreignSpans{bytes.Clone(service), 1})
	}
}

func (b *batch) turnTo(resource *export.Resource) {
	run, process := resourceText(resource, contract.AttrRun), resourceText(resource, contract.AttrInstance)
	if b.source == nil || b.source.runID != string(run) || b.source.processID != string(process) {
		key := [2]string{string(run), string(process)}
		if b.sources[key] == nil {
			b.sources[key] = &source{runID: key[0], processID: key[1], shapeNumbers: map[string]int32{}}
		}
		b.source = b.sources[key]
	}
	if b.serial = resource.Serial; b.source.pile != nil {
		return
	}
	if len(b.spare) == 0 {
		b.spare = append(b.spare, &pile{})
	}
	last := len(b.spare) - 1
	b.source.pile, b.spare, b.filled = b.spare[last], b.spare[:last], append(b.filled, b.source)
}

func resourceText(resource *export.Resource, key string) []byte {
	for _, attribute := range resource.Attributes {
		if string(attribute.Key) == key && attribute.Kind == export.String {
			return attribute.Text
		}
	}
	return nil
}

// Commit hands the spans to the Collector.
func (b *batch) Commit() {
	if c := b.collector; c.Around != nil {
		c.Around(func() []*Run { return c.take(b) })
	} else {
		c.take(b)
	}
	b.Discard()
}

// Discard forgets the spans, but not their shapes.
func (b *batch) Discard() {
	for _, s := range b.filled {
		s.pile.empty()
		b.spare, s.pile = append(b.spare, s.pile), nil
	}
	b.filled, b.foreign, b.messaging, b.size, b.serial = b.filled[:0], b.foreign[:0], 0, 0, 0
}
