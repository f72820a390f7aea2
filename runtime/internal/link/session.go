package link

import (
	"net"
	"runtime"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
)

const (
	// keptBuffer is the largest write buffer that is used again.
	keptBuffer = 1 << 20
	// mostJoined is how many bytes are cheaper to copy than to write on their own.
	mostJoined = 32 << 10
	// creditDelay is how long a credit waits for other frames to go with.
	creditDelay = 10 * time.Millisecond
)

// Session is one connection to a peer. Credits belong to it: after a break the
// sender has given those copies up, and must not hear of them.
type Session struct {
	peer *Peer
	conn net.Conn

	// Guarded by peer.mu.
	announced  bool
	nextAnswer uint64 // the number of the first answer not yet written
	credits    []int  // copies taken since the last write, by task
	creditCost int64
	creditDue  *time.Timer
}

// Process returns the id of the process at the other end.
func (s *Session) Process() string { return s.peer.process }

// Credit implements [cargo.Sender].
func (s *Session) Credit(c cargo.Credit) {
	s.peer.mu.Lock()
	s.credits = reaching(s.credits, c.Target)
	s.credits[c.Target] += c.Count
	if s.creditCost == 0 {
		s.creditDue.Reset(creditDelay)
	}
	s.creditCost += c.Cost
	// Credit for a copy in a tree can ride with its answer.
	urgent := s.creditCost >= credit.Size/4 || c.Untracked
	s.peer.mu.Unlock()
	if urgent {
		nudge(s.peer.wake)
	}
}

// serve uses conn until it breaks or the mesh closes.
func (p *Peer) serve(conn net.Conn) error {
	s := &Session{peer: p, conn: conn, creditDue: time.AfterFunc(creditDelay, func() { nudge(p.wake) })}
	p.mu.Lock()
	p.session = s
	if p.offered != nil {
		p.cutLocked() // overtaken while connecting
	}
	p.mu.Unlock()

	var readErr error
	readEnded := make(chan struct{})
	go func() {
		defer close(readEnded)
		readErr = s.read()
		_ = conn.Close()
	}()
	err := s.write(readEnded)
	if err != nil {
		// The reader may still have the peer's last words before it.
		time.AfterFunc(farewellTime, func() { _ = conn.Close() })
	}
	<-readEnded

	p.mu.Lock()
	p.session = nil
	p.mu.Unlock()
	return readErr
}

func (s *Session) write(readEnded <-chan struct{}) error {
	heartbeat := time.NewTimer(s.peer.mesh.health.untilBeat())
	defer heartbeat.Stop()
	var head, frames []byte
	for closing := false; ; {
		head, frames = s.collect(head[:0], frames[:0])
		s.peer.mesh.handler.Flush()
		if len(frames) <= mostJoined { // under TLS each buffer is a system call
			head, frames = append(head, frames...), frames[:0]
		}
		if _, err := (&net.Buffers{head, frames}).WriteTo(s.conn); err != nil {
			return err
		}
		if closing {
			// Closing outright could reset the connection before the peer has read it all.
			if half, ok := s.conn.(interface{ CloseWrite() error }); ok {
				return half.CloseWrite()
			}
			return net.ErrClosed
		}
		if cap(frames) > keptBuffer {
			frames = nil
		}
		select {
		case <-s.peer.wake:
			runtime.Gosched() // tasks that are ready to run can add to this write
		case <-heartbeat.C:
			heartbeat.Reset(s.peer.mesh.health.untilBeat())
		case <-s.peer.mesh.ctx.Done():
			closing = true
		case <-readEnded:
			return nil
		}
	}
}

// collect takes all that is waiting to be written. The peer gets spare in
// exchange for its frames.
func (s *Session) collect(head, spare []byte) (_, frames []byte) {
	p := s.peer
	p.mu.Lock()
	defer p.mu.Unlock()
	if !s.announced && p.announcement != nil {
		head, s.announced, p.unannounced = appendControl(head, p.announcement), true, false
	}
	head = appendHeard(head, p.answersHeard.Load())
	for task, count := range s.credits {
		if count > 0 {
			head = appendCredit(head, task, count)
		}
	}
	clear(s.credits)
	s.creditCost = 0
	s.creditDue.Stop()

	s.nextAnswer = max(s.nextAnswer, p.firstAnswer)
	unsent := p.answers[s.nextAnswer-p.firstAnswer:]
	head = appendAnswers(head, s.nextAnswer, unsent)
	s.nextAnswer += uint64(len(unsent))

	frames, p.frames = p.frames, spare
	return head, frames
}
