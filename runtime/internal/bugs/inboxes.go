package bugs

import (
	"sync"
	"sync/atomic"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/tracing"
)

type dropFunc = func(engine.Arrival, tracing.DropReason)

type queueFunc func(engine.Arrival)

func (push queueFunc) Push(a engine.Arrival) { push(a) }

// nobody is the sender of a copy for which no credit is owed.
type nobody struct{}

func (nobody) Credit(*link.Copy) {}

// confirmed credits a's sender now, so that neither its window nor the end of
// the run depends on what becomes of a.
func confirmed(a engine.Arrival) engine.Arrival {
	a.Sender.Credit(&a.Copy)
	a.Sender = nobody{}
	return a
}

// unsent returns an extra copy of a, of which no sender and no acker knows.
func unsent(a engine.Arrival) engine.Arrival {
	a.Sender, a.Trees = nobody{}, nil
	return a
}

// mishandleFirst gives a worker's first copy to mishandle, in place of its inbox.
func mishandleFirst(mishandle func(a engine.Arrival, inbox engine.Queue, drop dropFunc)) engine.Parts {
	var erred atomic.Bool
	return engine.Parts{Queue: func(inbox engine.Queue, drop dropFunc) engine.Queue {
		return queueFunc(func(a engine.Arrival) {
			if erred.Swap(true) {
				inbox.Push(a)
			} else {
				mishandle(a, inbox, drop)
			}
		})
	}}
}

func lostCopy(*layout.Layout) engine.Parts {
	return mishandleFirst(func(a engine.Arrival, _ engine.Queue, _ dropFunc) { confirmed(a) })
}

func duplicate(*layout.Layout) engine.Parts {
	return mishandleFirst(func(a engine.Arrival, inbox engine.Queue, _ dropFunc) {
		inbox.Push(a)
		inbox.Push(unsent(a))
	})
}

func resentCopy(*layout.Layout) engine.Parts {
	return engine.Parts{Queue: func(inbox engine.Queue, _ dropFunc) engine.Queue {
		var mu sync.Mutex
		latest := map[string]engine.Arrival{} // by the sender's process
		return queueFunc(func(a engine.Arrival) {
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

func strayCopy(*layout.Layout) engine.Parts {
	return mishandleFirst(func(a engine.Arrival, inbox engine.Queue, _ dropFunc) {
		stray := unsent(a)
		stray.Emit.ID = ^stray.Emit.ID // as if read from a stale buffer
		inbox.Push(stray)
		inbox.Push(a)
	})
}

func falseDrop(*layout.Layout) engine.Parts {
	return mishandleFirst(func(a engine.Arrival, _ engine.Queue, drop dropFunc) { drop(a, tracing.DropMoved) })
}

func overtakenCopy(*layout.Layout) engine.Parts {
	var erred atomic.Bool
	return engine.Parts{Queue: func(inbox engine.Queue, _ dropFunc) engine.Queue {
		var mu sync.Mutex
		var held *engine.Arrival
		return queueFunc(func(a engine.Arrival) {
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
