package tracing

// Batch records like its [Recorder], but for one goroutine at a time, and takes no
// lock until it is committed. Each span has its own time, and gets its number
// no later than the next [Batch.Commit]. So an engine must commit before anything
// else sees a span's effect, and commit all batches before an assign and the stop.
type Batch struct{ *pen }

// Batch returns an empty batch. It is cheapest if its spans are of one component.
func (r *Recorder) Batch() *Batch {
	if r.draft != nil { // the SDK makes a span's ids, and takes it whole
		return &Batch{r.pen}
	}
	p := r.newPen()
	if r.journal != nil {
		p.page = &page{}
	}
	return &Batch{p}
}

// Commit numbers the batch's spans. The next [Recorder.Flush] writes them.
func (b *Batch) Commit() { b.commit() }
