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
	s.makeRoom(1)
	number = s.add(key, Hash(key))
	return number, number == next
}

// AddAll appends each key's number to numbers. It is faster than an Add for each.
func (s *Set[K]) AddAll(numbers []int32, keys []K) []int32 {
	s.makeRoom(int32(len(keys)))
	for i, hash := range s.index.Hashes(int32(len(keys)), func(i int32) uint64 { return Hash(keys[i]) }) {
		numbers = append(numbers, s.add(keys[i], hash))
	}
	return numbers
}

func (s *Set[K]) makeRoom(more int32) {
	s.index.makeRoom(s.keys.Len(), more, func(i int32) uint64 { return Hash(s.At(i)) })
}

func (s *Set[K]) add(key K, hash uint64) int32 {
	number := s.index.Add(hash, s.keys.Len(), func(i int32) bool { return s.At(i) == key })
	if number == s.keys.Len() {
		s.keys.Append(key)
	}
	return number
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

// AddAll appends the number of each of n texts to numbers.
func (t *Texts) AddAll(numbers []int32, n int32, textAt func(int32) []byte) []int32 {
	t.index.makeRoom(t.Len(), n, func(i int32) uint64 { return maphash.Bytes(seed, t.At(i)) })
	for i, hash := range t.index.Hashes(n, func(i int32) uint64 { return maphash.Bytes(seed, textAt(i)) }) {
		text := textAt(i)
		number := t.index.Add(hash, t.Len(), func(i int32) bool { return bytes.Equal(t.At(i), text) })
		if numbers = append(numbers, number); number == t.Len() {
			t.store(text)
		}
	}
	return numbers
}

// Len returns the number of texts.
func (t *Texts) Len() int32 { return t.places.Len() }

func (t *Texts) store(text []byte) {
	if len(t.pages) == 0 {
		t.pages = append(t.pages, nil)
	} else if len(t.pages[len(t.pages)-1])+len(text) > pageSize {
		t.pages = append(t.pages, make([]byte, 0, pageSize))
	}
	last := len(t.pages) - 1
	from := len(t.pages[last])
	t.pages[last] = append(t.pages[last], text...)
	t.places.Append(textPlace{int32(last), int32(from), int32(from + len(text))})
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
