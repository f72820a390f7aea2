// Package engine is a worker. It wires a [core.Core] to gossip, links, the journal and
// the run's folder, and has a [control.Machine] steer it.
//
// Worker.steering is taken before any lock of the core.
package engine
