package runtime

import (
	"fmt"
	"iter"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/statefile"
)

// State is a named table in the state of a task whose bolt has [BoltSpec.KeyedState]. It is for
// the goroutine that calls the bolt. Open and Close may read it, and Execute may also change it.
//
// Keys and values are stored as CBOR, so a change to a value counts only once it is put. A wrong
// use aborts the run: a struct with an unexported field, or a stored value that is no V.
type State[K, V any] struct {
	task *core.Task
	name string
}

// StateOf returns the task's table of that name, which is empty at first.
func StateOf[K, V any](task *Task, name string) State[K, V] {
	return State[K, V]{(*core.Task)(task), name}
}

// Get returns the zero V if the key is absent.
func (s State[K, V]) Get(key K) (value V, found bool) {
	var room [64]byte
	encoded, err := keyed.Append(room[:0], key)
	s.must(err)
	stored := s.table(false).Get(encoded)
	if stored != "" {
		value, err = keyed.Read[V](stored)
		s.must(err)
	}
	return value, stored != ""
}

// Put sets a key's value.
func (s State[K, V]) Put(key K, value V) { s.table(true).Put(encode(s, key), encode(s, value)) }

// Delete removes a key, if it is there.
func (s State[K, V]) Delete(key K) { s.table(true).Put(encode(s, key), "") }

// All visits the keys and values in no order. As with a map, they may be changed meanwhile.
func (s State[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) { s.must(keyed.Visit(s.table(false), yield)) }
}

func (s State[K, V]) table(change bool) *keyed.Table {
	table, err := s.task.Table(s.name, change)
	s.must(err)
	return table
}

func encode[K, V, T any](s State[K, V], value T) string {
	var room [64]byte
	encoded, err := keyed.Append(room[:0], value)
	s.must(err)
	return string(encoded)
}

func (s State[K, V]) must(err error) {
	if err != nil {
		err = fmt.Errorf("state %q: %w", s.name, err)
		(*Task)(s.task).Abort(err)
		panic(err)
	}
}

// ReadState returns a bolt's table from a run's folder, as its tasks last stored it. The run may be
// going on. It is an error if two tasks have the same key, which a [Fields] grouping by that key rules out.
func ReadState[K comparable, V any](folder, bolt, name string) (map[K]V, error) {
	all := map[K]V{}
	err := statefile.ReadBolt(rundir.Dir(folder), bolt, func(_ statefile.Header, state *keyed.State) (twice error) {
		if err := keyed.Visit(state.Table(name), func(key K, value V) bool {
			if _, known := all[key]; known {
				twice = fmt.Errorf("two tasks of %s have the key %v in the state %q", bolt, key, name)
			}
			all[key] = value
			return twice == nil
		}); err != nil {
			return fmt.Errorf("state %q of %s: %w", name, bolt, err)
		}
		return twice
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
