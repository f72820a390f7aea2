package export

import "io"

// Batch gathers some spans, apart from all others. Several batches may be filled
// at once, but they are committed one at a time.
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

// ReadBatches is a Read on every core, for which a blank file is no error. Now and
// then it gives progress, if that is not nil, the number of bytes read so far.
//
// The journals of a folder are read side by side, as are those that paths name. First
// each commits one record. From then on, the one whose last batch ended earliest goes
// next. Other files are read in sequence. The batches and their order depend only on the input.
func ReadBatches(paths []string, stdin io.Reader, sink Sink, progress func(read int64)) (*Input, error) {
	files, err := listFiles(paths, stdin)
	if err != nil {
		return &Input{}, err
	}
	crew := newCrew(sink, progress)
	for _, lanes := range inLanes(files) {
		if err := crew.run(lanes); err != nil {
			return &Input{}, err
		}
	}
	return inputOf(files), nil
}
