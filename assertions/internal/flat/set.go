package flat

import (
	"bytes"
	"hash/maphash"
)

// Set numbers distinct keys from 0, in the order that they are first added.
// The zero Set is empty.
type Set[K comparable] struct {
	keys  List[K]
	index Index
}

// Add returns key's number, and whether the key is new.
func (s *Set[K]) Add(key K) (number int32, isNew bool) {
	next := s.keys.Len()
	s.index.makeRoom(next, func(i int32) uint64 { return Hash(s.At(i)) })
	number = s.index.Add(Hash(key), next, func(i int32) bool { return s.At(i) == key })
	if number == next {
		s.keys.Append(key)
	}
	return number, number == next
}

// At returns the key with this number.
func (s *Set[K]) At(number int32) K { return *s.keys.At(number) }

// Len returns the number of keys.
func (s *Set[K]) Len() int32 { return s.keys.Len() }

// Freeze frees the memory that only Add needs.
func (s *Set[K]) Freeze() { s.index = Index{} }

const pageSize = 64 << 10

// Texts is a Set of byte strings, which it copies into large pages.
type Texts struct {
	pages  [][]byte
	places List[textPlace]
	index  Index
}

type textPlace struct{ page, from, to int32 }

// Add returns text's number, and whether the text is new.
func (t *Texts) Add(text []byte) (number int32, isNew bool) {
	next := t.places.Len()
	t.index.makeRoom(next, func(i int32) uint64 { return maphash.Bytes(seed, t.At(i)) })
	number = t.index.Add(maphash.Bytes(seed, text), next, func(i int32) bool { return bytes.Equal(t.At(i), text) })
	if number != next {
		return number, false
	}
	if len(t.pages) == 0 {
		t.pages = append(t.pages, nil)
	} else if len(t.pages[len(t.pages)-1])+len(text) > pageSize {
		t.pages = append(t.pages, make([]byte, 0, pageSize))
	}
	last := len(t.pages) - 1
	from := len(t.pages[last])
	t.pages[last] = append(t.pages[last], text...)
	return t.places.Append(textPlace{int32(last), int32(from), int32(from + len(text))}), true
}

// At returns the text with this number, or nil for None.
func (t *Texts) At(number int32) []byte {
	if number == None {
		return nil
	}
	place := t.places.At(number)
	return t.pages[place.page][place.from:place.to]
}

// Freeze frees the memory that only Add needs.
func (t *Texts) Freeze() { t.index = Index{} }
