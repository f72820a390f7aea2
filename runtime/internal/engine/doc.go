// Package engine is a worker: it runs tasks, moves their tuples and records what
// happens. Package runtime is its public face.
//
// Two duties make the spans proof. A span and its effect are one step, under the
// lock of the task's slot. And a span reaches the operating system before its
// effect leaves the process: links flush before they write, and spouts before
// they hear an outcome or commit.
//
// Locks are taken in this order, and none is held while waiting for credit, for
// room under max_pending, or for a task's own code:
//
//	positions.committing, which alone is held while a spout commits
//	Worker.steering
//	Worker.arrivals
//	slot.mu: one, or else all of them by ascending task id
//	inbox.mu, the mesh's and the recorder's
package engine
