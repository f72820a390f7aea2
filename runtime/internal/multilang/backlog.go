package multilang

import (
	"slices"
	"sync"
	"time"
)

// A backlog holds what the child gets through in horizon, within these limits.
const (
	horizon     = 20 * time.Millisecond
	mostTuples  = 128
	mostBytes   = 256 << 10
	paceSamples = 1024 // about how many tuples the child's pace is taken from
)

// longestLeeway is the most that a quick child's answers wait, so as to be read together.
const longestLeeway = 500 * time.Microsecond

// backlog is the tuples whose turn a bolt's child has not ended. They go to it in rounds,
// each with a heartbeat at its end, whose sync shows that the child is through them.
// A heartbeat costs a child about as much as a tuple, so a round is half the window:
// the child works on one while the next is filled.
type backlog struct {
	// send adds the heartbeat, and returns the number of its sync.
	send func(frames []byte) int64
	// singleUntil is the time up to which the window is one tuple.
	singleUntil time.Time

	mu            sync.Mutex
	sent          []round // oldest first
	open          round
	frames        []byte // of open
	tuples, bytes int
	window        int

	// The child took busy for its last done tuples, and began the oldest round at since.
	busy  time.Duration
	done  int
	since time.Time
	// quiet says that the child has let a tuple's turn pass without a word about it. Each
	// tuple then gets a heartbeat of its own, or a round of them could pass for a hang.
	quiet bool
	// overlapped says that the child has had several tuples to get through at once.
	overlapped bool
}

type round struct {
	tuples []*handed
	bytes  int
	sync   int64
}

func (q *backlog) add(h *handed, frame []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.overlapped = q.overlapped || q.tuples > 0
	q.tuples, q.bytes = q.tuples+1, q.bytes+len(frame)
	q.open.tuples, q.frames = append(q.open.tuples, h), append(q.frames, frame...)
	if len(q.sent) == 0 {
		q.since = h.at
	}
	if len(q.sent) == 0 || q.quiet || len(q.open.tuples) >= q.window/2 || len(q.frames) >= mostBytes/2 {
		q.sendRound()
	}
}

func (q *backlog) sendRound() {
	q.open.bytes, q.open.sync = len(q.frames), q.send(q.frames)
	q.sent, q.open, q.frames = append(q.sent, q.open), round{}, emptied(q.frames)
}

// finish takes out the oldest round if the child is through it, and returns its tuples.
func (q *backlog) finish(synced int64, now time.Time) []*handed {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.sent) == 0 {
		return nil
	}
	oldest := q.sent[0]
	switch {
	case synced >= oldest.sync:
		q.adapt(oldest, now)
	case synced > handshakeSyncs:
		q.since = now // it was an idle heartbeat's
		return nil
	case !oldest.tuples[0].tick && !oldest.tuples[0].answered.Load():
		return nil // a child from before heartbeats never syncs, so for it the answer must do
	}
	q.sent, q.tuples, q.bytes = slices.Delete(q.sent, 0, 1), q.tuples-len(oldest.tuples), q.bytes-oldest.bytes
	if len(q.sent) == 0 && q.tuples > 0 {
		q.sendRound()
	}
	return oldest.tuples
}

func (q *backlog) adapt(ended round, now time.Time) {
	q.quiet = q.quiet || slices.ContainsFunc(ended.tuples, func(h *handed) bool { return !h.named && !h.tick })
	if q.done > paceSamples {
		q.busy, q.done = q.busy/2, q.done/2
	}
	q.busy, q.done, q.since = q.busy+max(now.Sub(q.since), 1), q.done+len(ended.tuples), now
	if now.After(q.singleUntil) {
		q.window = int(min(mostTuples, int64(q.done), int64(horizon)*int64(q.done)/int64(q.busy)))
	}
}

// leeway is a part of the time that the child will need for the rounds after its present one.
func (q *backlog) leeway() time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.sent) < 2 || q.done == 0 {
		return 0
	}
	later := q.tuples - len(q.sent[0].tuples) - len(q.open.tuples)
	return min(q.busy*time.Duration(later)/time.Duration(3*q.done), longestLeeway)
}

func (q *backlog) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tuples == 0
}

func (q *backlog) hasRoom() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tuples < max(q.window, 1) && q.bytes < mostBytes
}

// owesAnswer reports whether a tuple of the round that the child is in is unanswered.
func (q *backlog) owesAnswer() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.sent) > 0 && slices.ContainsFunc(q.sent[0].tuples, func(h *handed) bool { return !h.answered.Load() })
}

func (q *backlog) hasOverlapped() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.overlapped
}

// whenIdle runs act unless the child has tuples, and keeps any from being sent meanwhile.
func (q *backlog) whenIdle(act func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.tuples == 0 {
		act()
	}
}
