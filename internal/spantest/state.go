package spantest

import "fmt"

// Digest sets a span's digest.
func (s *Span) Digest(n int) *Span { return s.Set("digest", fmt.Sprintf("%016x", n)) }

// Restore begins a life of a task. As in Store, the digest is the revision's number.
func (p *Process) Restore(task, life, revision int) *Span {
	return p.Record("restore", nil).Set("task", task).Set("life", life).Set("revision", revision).Digest(revision)
}

// Store begins to store a revision.
func (p *Process) Store(task, revision int) *Span {
	return p.Record("store", nil).Set("task", task).Set("revision", revision).Digest(revision)
}

// Apply records what a transfer did to the state.
func (p *Process) Apply(transfer *Span, outcome string) *Span {
	return p.sameTask("apply", transfer).Set("outcome", outcome)
}
