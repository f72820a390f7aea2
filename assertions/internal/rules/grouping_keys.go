package rules

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/flat"
)

// keyMemory has where the keys of earlier windows went, by their hashes.
type keyMemory struct {
	places map[uint64]keyPlaces
	// cut is set once two keys that a limit may have made equal could not be told apart.
	full, cut bool
}

// keyPlaces has a place of each of the first two tasks that a key reached, or none. Both are none once it is reported.
type keyPlaces [2]int32

// keyHistory adds the transfers to those places, if they are in the window.
type keyHistory struct {
	hash      uint64
	places    keyPlaces
	transfers [2]int32
}

// checkKeys reports a key once, since the spans cannot say which of its tasks is the right one.
func (p *pass) checkKeys() {
	keys, memory := flat.NewPairs(p.Texts()), &p.past.keys
	var histories flat.List[keyHistory]
	for i, shape := range p.Whole().Each(p.transfersIfKeyed()...) {
		leg := p.LegOf(p.CopyAt(i))
		if leg == nil || !leg.Subscription.IsKeyed() || !hasChoice(leg.Subscription) || !p.IsNext(i, shape.Process) {
			continue
		}
		p.Checked++
		number, isNew := keys.Add(p.TextNumber(i), leg.Subscription.Number)
		if isNew {
			histories.Append(p.recallKey(i, leg.Subscription))
		}
		p.checkKey(i, histories.At(number), leg.Subscription.Grouping)
	}
	if p.Closing() {
		memory.add(&histories, p.Keys)
	} else if memory.full {
		p.report(basis{doubt: DoubtKeys}.at(p.firstStart()), func() Finding {
			return found(nil, "only the first %d keys were held against those of later windows", len(memory.places))
		})
	}
}

func (p *pass) transfersIfKeyed() []evidence.Op {
	if p.hasLeg((*evidence.Subscription).IsKeyed) {
		return []evidence.Op{evidence.Transfer}
	}
	return nil
}

func (p *pass) firstStart() int32 {
	for i := range p.Whole().Each(evidence.Start) {
		return i
	}
	return none
}

func (p *pass) recallKey(transfer int32, input *evidence.Subscription) keyHistory {
	h := keyHistory{places: keyPlaces{p.Shape(transfer).Place, none}, transfers: [2]int32{transfer, none}}
	if p.Closing() || p.past.keys.places != nil {
		h.hash = p.TextHash(transfer) + uint64(input.Number)*0x9e3779b97f4a7c15
	}
	if places, known := p.past.keys.places[h.hash]; known {
		h.places, h.transfers[0] = places, none
	}
	return h
}

func (m *keyMemory) add(histories *flat.List[keyHistory], most int) {
	for _, h := range histories.All() {
		if m.places == nil {
			m.places = map[uint64]keyPlaces{}
		}
		if _, known := m.places[h.hash]; known || len(m.places) < most {
			m.places[h.hash] = h.places
		} else {
			m.full = true
		}
	}
}

func (p *pass) checkKey(i int32, h *keyHistory, grouping string) {
	shape := p.Shape(i)
	for n, place := range h.places {
		if h.places[0] == none || place != none && p.Places.At(place).Task == shape.Task {
			if h.transfers[n] == none && place == shape.Place {
				h.transfers[n] = i
			}
			return
		}
	}
	if grouping != evidence.Fields && h.places[1] == none {
		h.places[1], h.transfers[1] = shape.Place, i
		return
	}
	on := present
	if h.transfers[0] == none && p.MayBeCut(p.TextNumber(i)) {
		on, p.past.keys.cut = basis{doubt: DoubtEvidence}, true
	}
	p.report(on, func() Finding {
		reached, shown := fmt.Sprintf("%s reached %s, and also %s", KeyName(p.TextOf(i)), p.At(i), p.place(h.places[0])), spans(i, h.transfers[0], h.transfers[1])
		if grouping != evidence.Fields {
			return found(shown, "%s and %s; a partial_key grouping keeps a key on two tasks", reached, p.place(h.places[1]))
		} else if h.transfers[0] != none {
			reached += " with " + p.Tuple(h.transfers[0])
		}
		return found(shown, "%s; a fields grouping keeps a key on one task", reached)
	})
	h.places = keyPlaces{none, none}
}

func (t Teller) place(number int32) string {
	place := t.Places.At(number)
	return t.Task(place.Task) + " on " + place.Process.Name()
}

// KeyName reads like `the key "x"`, or says that only its hash was recorded.
func KeyName(recorded string) string {
	if hash, hashed := strings.CutPrefix(recorded, "#"); hashed {
		return "the key whose hash is " + Quoted(hash)
	}
	return "the key " + Quoted(recorded)
}
