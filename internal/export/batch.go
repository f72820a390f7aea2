package export

import (
	"io"
	"slices"
)

// Batch gathers some spans, apart from all others. Several batches may be filled
// at once, but they are committed one at a time and in the order of the files.
type Batch interface {
	Add(*Span)
	// Commit makes the spans count, and Discard forgets them. Either empties the Batch.
	Commit()
	Discard()
}

// Sink takes spans by the batch.
type Sink interface {
	NewBatch() Batch
	// Varies tells the attributes whose values differ between spans that are otherwise alike.
	Varies(key []byte) bool
}

// looseSpans is the size of a batch of the spans that no job took.
const looseSpans = 1024

// ReadBatches is a Read on every core, for which a blank file is no error. Now and
// then it gives progress, if that is not nil, the number of bytes read so far.
func ReadBatches(paths []string, stdin io.Reader, sink Sink, progress func(read int64)) (*Input, error) {
	r := &reader{input: &Input{}, progress: progress, crew: newCrew(sink), loose: sink.NewBatch()}
	r.layouts.varies = sink.Varies
	count := 0
	r.visit = func(span *Span) {
		r.loose.Add(span)
		if count++; count%looseSpans == 0 {
			r.loose.Commit()
		}
	}
	defer r.loose.Commit()
	notes, err := r.paths(paths, stdin)
	in := r.input
	in.Notes, in.Blanks = notes, slices.DeleteFunc(in.Blanks, func(b Blank) bool { return !in.matters(b) })
	return in, err
}
