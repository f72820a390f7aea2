package bugs

import (
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

func bufferedState(*layout.Layout) core.Parts {
	return core.Parts{Store: func(store keyed.Store) keyed.Store { return &buffered{Store: store} }}
}

type buffered struct {
	keyed.Store
	// last stores the record before.
	last func() error
}

func (b *buffered) Append(record []byte, whole bool) (err error) {
	if b.last != nil {
		err = b.last()
	}
	kept := append([]byte{}, record...)
	b.last = func() error { return b.Store.Append(kept, whole) }
	return err
}

func (b *buffered) Close() {
	if b.last != nil {
		_ = b.last() // nobody is left to tell
	}
	b.Store.Close()
}

func forgottenTuple(*layout.Layout) core.Parts {
	return core.Parts{Queue: func(inbox core.Queue, _ dropFunc) core.Queue {
		return queueFunc(func(a core.Arrival) {
			a.Lineage = nil
			inbox.Push(a)
		})
	}}
}
