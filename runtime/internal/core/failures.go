package core

import (
	"container/list"

	"github.com/cespare/xxhash/v2"
)

// failuresKept is how many failed messages wait for a replay, beyond the most
// that were ever in flight. A spout may forget any number without a word.
const failuresKept = 1 << 16

// failures are the messages that were handed back to a spout that replays for
// itself. An emit continues one as docs/contract.md says: by its id if ids are
// unique, and otherwise by its id, stream and values.
type failures struct {
	uniqueIDs    bool
	mostInFlight int
	all          list.List // oldest first, as are the others
	byIdentity   lists[identity]
	heardByID    lists[string]
}

// failure is an attempt of which the spout is to hear that it did not succeed.
type failure struct {
	identity
	// message is nil unless the spout may still replay it or give it up.
	message                  *message
	inAll, inIdentity, inIDs *list.Element
}

type identity struct {
	id     string
	stream int
	digest uint64
}

func (f *failures) identify(id string, out *outgoing) identity {
	if f.uniqueIDs {
		return identity{id: id}
	}
	return identity{id, out.stream.Index, xxhash.Sum64(out.payload)}
}

// add also returns a message that was forgotten to make room, or nil.
func (f *failures) add(m *message, inFlight int) (added *failure, forgotten *message) {
	added = &failure{identity: f.identify(m.id, &m.out), message: m}
	added.inAll, added.inIdentity = f.all.PushBack(added), f.byIdentity.push(added.identity, added)
	if f.mostInFlight = max(f.mostInFlight, inFlight); f.all.Len() > failuresKept+f.mostInFlight {
		forgotten = f.take(f.all.Front().Value.(*failure))
	}
	return added, forgotten
}

func (f *failures) heard(told *failure) {
	if told.message != nil {
		told.inIDs = f.heardByID.push(told.id, told)
	}
}

// replayedBy returns the failure that an emit would make good, or nil.
func (f *failures) replayedBy(id string, out *outgoing) *failure {
	if f.all.Len() > 0 {
		if same := f.byIdentity[f.identify(id, out)]; same != nil {
			return same.Front().Value.(*failure)
		}
	}
	return nil
}

// lastHeard returns the failure that a spout means by an id alone, or nil.
func (f *failures) lastHeard(id string) *failure {
	if same := f.heardByID[id]; same != nil {
		return same.Back().Value.(*failure)
	}
	return nil
}

func (f *failures) take(taken *failure) (m *message) {
	f.all.Remove(taken.inAll)
	f.byIdentity.remove(taken.identity, taken.inIdentity)
	if taken.inIDs != nil {
		f.heardByID.remove(taken.id, taken.inIDs)
	}
	m, taken.message = taken.message, nil
	return m
}

// lists holds no empty list.
type lists[K comparable] map[K]*list.List

func (l *lists[K]) push(key K, f *failure) *list.Element {
	if *l == nil {
		*l = lists[K]{}
	}
	if (*l)[key] == nil {
		(*l)[key] = list.New()
	}
	return (*l)[key].PushBack(f)
}

func (l *lists[K]) remove(key K, element *list.Element) {
	if (*l)[key].Remove(element); (*l)[key].Len() == 0 {
		delete(*l, key)
	}
}
