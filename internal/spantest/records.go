package spantest

// Group is the history of some plain consumers.
func Group() *History {
	return &History{Run: "billing", Topology: `{"name": "billing", "components": [{"id": "billing", "kind": "consumer", "tasks": [1]}]}`}
}

// Join starts a process that records version 2.
func (h *History) Join(name string) *Process {
	p := h.Start(name)
	p.Start.Set("contract", 2)
	return p
}

// At gives a span an offset of the partition orders/0.
func (s *Span) At(offset int) *Span { return s.Set("partition", "orders/0").Set("offset", offset) }

func (p *Process) reading(op string, offset int) *Span {
	return p.Record(op, nil).Set("task", 1).At(offset)
}

// Resume begins at the stored position.
func (p *Process) Resume(offset int) *Span {
	return p.reading("resume", offset).Set("reason", "stored")
}

// Jump begins elsewhere.
func (p *Process) Jump(offset int) *Span { return p.Resume(offset).Set("reason", "chosen") }

// Fetch takes the records from one offset up to another.
func (p *Process) Fetch(from, to int) *Span { return p.reading("fetch", from).Set("count", to-from) }

// Gone finds that the source no longer has the records from one offset up to another.
func (p *Process) Gone(from, to int) *Span { return p.reading("gone", from).Set("count", to-from) }

// Done finishes the records from one offset up to another.
func (p *Process) Done(from, to int) *Span { return p.reading("done", from).Set("count", to-from) }

// Commit commits a position.
func (p *Process) Commit(offset int) *Span { return p.reading("commit", offset) }

// Rejecting makes an ack or a done set its work aside.
func (s *Span) Rejecting() *Span {
	return s.Set("outcome", "rejected").Set("reason", "no such customer")
}
