package bugs

import (
	"sync"
	"sync/atomic"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/tracing"
)

type dropFunc = func(core.Arrival, tracing.DropReason)

type queueFunc func(core.Arrival)

func (push queueFunc) Push(a core.Arrival) { push(a) }

// nobody is the sender of a copy for which no credit is owed.
type nobody struct{}

func (nobody) Credit(cargo.Credit) {}

// confirmed credits a's sender now, so that neither its window nor the end of
// the run depends on what becomes of a.
func confirmed(a core.Arrival) core.Arrival {
	a.Sender.Credit(a.Credit())
	a.Sender = nobody{}
	return a
}

// unsent returns an extra copy of a, of which no sender and no acker knows.
func unsent(a core.Arrival) core.Arrival {
	a.Sender, a.Trees = nobody{}, nil
	return a
}

// mishandleFirst gives a worker's first copy to mishandle, in place of its inbox.
func mishandleFirst(mishandle func(a core.Arrival, inbox core.Queue, drop dropFunc)) core.Parts {
	var erred atomic.Bool
	return core.Parts{Queue: func(inbox core.Queue, drop dropFunc) core.Queue {
		return queueFunc(func(a core.Arrival) {
			if erred.Swap(true) {
				inbox.Push(a)
			} else {
				mishandle(a, inbox, drop)
			}
		})
	}}
}

func lostCopy(*layout.Layout) core.Parts {
	return mishandleFirst(func(a core.Arrival, _ core.Queue, _ dropFunc) { confirmed(a) })
}

func duplicate(*layout.Layout) core.Parts {
	return mishandleFirst(func(a core.Arrival, inbox core.Queue, _ dropFunc) {
		inbox.Push(a)
		inbox.Push(unsent(a))
	})
}

func resentCopy(*layout.Layout) core.Parts {
	return core.Parts{Queue: func(inbox core.Queue, _ dropFunc) core.Queue {
		var mu sync.Mutex
		latest := map[string]core.Arrival{} // by the sender's process
		return queueFunc(func(a core.Arrival) {
			mu.Lock()
			defer mu.Unlock()
			if session, linked := a.Sender.(*link.Session); linked {
				if last, known := latest[session.Process()]; known && last.Sender != a.Sender {
					inbox.Push(unsent(last))
				}
				latest[session.Process()] = a
			}
			inbox.Push(a)
		})
	}}
}

func strayCopy(*layout.Layout) core.Parts {
	return mishandleFirst(func(a core.Arrival, inbox core.Queue, _ dropFunc) {
		stray := unsent(a)
		stray.Emit.ID = ^stray.Emit.ID // as if read from a stale buffer
		inbox.Push(stray)
		inbox.Push(a)
	})
}

func falseDrop(*layout.Layout) core.Parts {
	return mishandleFirst(func(a core.Arrival, _ core.Queue, drop dropFunc) { drop(a, tracing.DropMoved) })
}

func overtakenCopy(*layout.Layout) core.Parts {
	var erred atomic.Bool
	return core.Parts{Queue: func(inbox core.Queue, _ dropFunc) core.Queue {
		var mu sync.Mutex
		var held *core.Arrival
		return queueFunc(func(a core.Arrival) {
			mu.Lock()
			defer mu.Unlock()
			if !erred.Swap(true) {
				held = new(confirmed(a))
				return
			}
			inbox.Push(a)
			if held != nil && held.Source == a.Source {
				inbox.Push(*held)
				held = nil
			}
		})
	}}
}
