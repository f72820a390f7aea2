package fault

import "sync/atomic"

// Gate stands in for SIGSTOP within a process. Those who pass it must hold no
// mutex, since waiting for one stops virtual time. The zero Gate is open.
type Gate struct{ shut atomic.Pointer[chan struct{}] }

// Shut holds up whoever comes from now on.
func (g *Gate) Shut() { g.shut.CompareAndSwap(nil, new(make(chan struct{}))) }

// Open lets them go on.
func (g *Gate) Open() {
	if opened := g.shut.Swap(nil); opened != nil {
		close(*opened)
	}
}

// IsShut reports whether Pass would wait.
func (g *Gate) IsShut() bool { return g.shut.Load() != nil }

// Pass returns once the gate is open.
func (g *Gate) Pass() {
	for opened := g.shut.Load(); opened != nil; opened = g.shut.Load() {
		<-*opened
	}
}
