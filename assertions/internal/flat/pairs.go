package flat

// Pairs numbers distinct pairs from 0, in the order that they are first added. It
// suits pairs whose first part is a position that seldom comes with two others.
type Pairs struct {
	// firsts has the first pair of each position, and rest the others.
	firsts      []firstPair
	rest        Set[[2]int32]
	restNumbers List[int32]
	length      int32
}

// firstPair's number is one too high, so that zero is no pair.
type firstPair struct{ other, number int32 }

// NewPairs returns Pairs for the positions below n.
func NewPairs(n int32) *Pairs { return &Pairs{firsts: Zeros[firstPair](int(n))} }

// Add returns the pair's number, and whether the pair is new.
func (p *Pairs) Add(position, other int32) (number int32, isNew bool) {
	switch first := &p.firsts[position]; {
	case first.number == 0:
		p.length++
		*first = firstPair{other, p.length}
		return p.length - 1, true
	case first.other == other:
		return first.number - 1, false
	}
	at, isNew := p.rest.Add([2]int32{position, other})
	if isNew {
		p.restNumbers.Append(p.length)
		p.length++
	}
	return *p.restNumbers.At(at), isNew
}
