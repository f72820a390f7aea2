package multilang

import (
	"testing"
	"time"
)

// paced is a backlog with a child in made-up time.
type paced struct {
	backlog
	now           time.Time
	asked, synced int64
}

func newPaced() *paced {
	p := &paced{now: time.Unix(1, 0), asked: handshakeSyncs, synced: handshakeSyncs}
	p.send = func([]byte) int64 { p.asked++; return p.asked }
	return p
}

type manner struct {
	pace   time.Duration
	size   int
	silent bool
}

// work keeps the backlog full for so many tuples, and returns how much it then holds.
func (p *paced) work(count int, m manner) (tuples, longestRound int) {
	for {
		for p.hasRoom() {
			p.add(&handed{at: p.now, named: !m.silent}, make([]byte, m.size))
		}
		if count <= 0 {
			for _, r := range p.sent {
				longestRound = max(longestRound, len(r.tuples))
			}
			return p.tuples, longestRound
		}
		p.synced++
		p.now = p.now.Add(time.Duration(len(p.sent[0].tuples)) * m.pace)
		count -= len(p.finish(p.synced, p.now))
	}
}

func TestBacklogFollowsTheChild(t *testing.T) {
	fast, slow := manner{pace: time.Microsecond}, manner{pace: time.Second}
	for name, c := range map[string]struct {
		first, then          manner
		single               time.Duration
		tuples, longestRound int
	}{
		"fast":               {first: fast, then: fast, tuples: mostTuples, longestRound: mostTuples / 2},
		"middling":           {first: manner{pace: horizon * 2 / 21}, then: manner{pace: horizon * 2 / 21}, tuples: 10, longestRound: 5},
		"turns slow":         {first: fast, then: slow, tuples: 1, longestRound: 1},
		"turns fast":         {first: slow, then: fast, tuples: mostTuples, longestRound: mostTuples / 2},
		"large tuples":       {first: fast, then: manner{pace: fast.pace, size: mostBytes / 4}, tuples: 4, longestRound: 2},
		"was once silent":    {first: manner{pace: fast.pace, silent: true}, then: fast, tuples: mostTuples, longestRound: 1},
		"soon after a death": {first: fast, then: fast, single: time.Hour, tuples: 1, longestRound: 1},
		"long after a death": {first: fast, then: fast, single: time.Millisecond, tuples: mostTuples, longestRound: mostTuples / 2},
	} {
		p := newPaced()
		p.singleUntil = p.now.Add(c.single)
		p.work(500, c.first)
		if tuples, longest := p.work(20*paceSamples, c.then); tuples != c.tuples || longest != c.longestRound {
			t.Errorf("%s: %d tuples in rounds of up to %d, want %d and %d", name, tuples, longest, c.tuples, c.longestRound)
		}
	}
}

func TestARoundThatIsNotFullGoesOnceTheChildIsFree(t *testing.T) {
	p := newPaced()
	p.window = mostTuples
	for range 3 {
		p.add(&handed{at: p.now, named: true}, nil)
	}
	if first, second := p.finish(p.asked, p.now), p.finish(p.asked, p.now); len(first) != 1 || len(second) != 2 || !p.empty() {
		t.Errorf("rounds of %d and %d", len(first), len(second))
	}
}

func TestAChildIsLeftUnheardOnlyWithARoundInHand(t *testing.T) {
	for pace, want := range map[time.Duration]time.Duration{100 * time.Microsecond: longestLeeway, time.Second: 0} {
		p := newPaced()
		if p.work(paceSamples, manner{pace: pace}); p.leeway() != want {
			t.Errorf("at %v a tuple the leeway is %v, want %v", pace, p.leeway(), want)
		}
	}
}
