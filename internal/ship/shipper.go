package ship

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/internal/journal"
)

const pollInterval = 100 * time.Millisecond

// Shipper sends the frames of one journal, in order, as they are written. A
// request whose answer was lost is sent again, so a span may arrive twice.
type Shipper struct {
	endpoint *Endpoint
	sender   sender
	start    cursor // never opened
	accepted atomic.Pointer[journal.Position]
	answered atomic.Int64 // bytes that were accepted or rejected

	closing chan struct{} // closed when the file will grow no more
	done    chan struct{}
	giveUp  context.CancelFunc
	close   sync.Once
	err     error

	// These belong to the goroutine in run until done is closed.
	cursor   cursor
	rejected int
	firstNo  error // why the first of those spans was rejected
}

// Follow starts to ship the one file at path, from the frame at byte offset from.
// The file need not exist yet. The caller must call Close.
func (e *Endpoint) Follow(path string, from int64) *Shipper {
	return e.follow(cursor{path: path, at: journal.Position{Offset: from}})
}

// FollowJournal is like [Endpoint.Follow], for a journal whose files may rotate.
func (e *Endpoint) FollowJournal(path string, from journal.Position) *Shipper {
	return e.follow(cursor{path: path, mayRotate: true, at: from})
}

func (e *Endpoint) follow(from cursor) *Shipper {
	ctx, cancel := context.WithCancel(e.life)
	s := &Shipper{
		endpoint: e,
		closing:  make(chan struct{}),
		sender:   sender{endpoint: e},
		start:    from,
		done:     make(chan struct{}),
		giveUp:   cancel,
		cursor:   from,
	}
	s.accepted.Store(&from.at)
	e.announce()
	go s.run(ctx)
	return s
}

// Position returns the place of a frame before which the endpoint has accepted
// everything. It never passes a request of which any span was rejected.
func (s *Shipper) Position() journal.Position { return *s.accepted.Load() }

// Offset is the [Shipper.Position] in a single file.
func (s *Shipper) Offset() int64 { return s.Position().Offset }

// Close ships the rest of the file's whole frames, and gives up once patience has
// passed without progress. Its error says in one line how many spans were not
// shipped, where to and why. A further call only returns that again.
func (s *Shipper) Close(patience time.Duration) error {
	s.close.Do(func() {
		close(s.closing)
		s.sender.await(s.done, patience)
		s.giveUp()
		<-s.done
		s.err = s.shortfall()
		s.cursor.close()
	})
	return s.err
}

func (s *Shipper) run(ctx context.Context) {
	defer close(s.done)
	defer s.sender.close()
	for closing := false; ; {
		// A read error is met again, and reported, when Close counts what is left.
		request, end, _ := s.cursor.peek()
		if end > s.cursor.at.Offset {
			if !s.deliver(ctx, request) {
				return
			}
			s.advance(end)
			if len(request) > maxRequest/4 || s.cursor.rotated {
				continue // behind; otherwise wait, so that requests are few and full
			}
		} else if closing {
			return
		}
		select {
		case <-s.closing:
			closing = true
		case <-time.After(pollInterval):
		}
	}
}

func (s *Shipper) advance(end int64) {
	s.cursor.moveTo(end)
	if s.firstNo == nil {
		s.accepted.Store(new(s.cursor.at))
	}
}

// deliver sends a request until it has a final answer, and says whether it got one.
func (s *Shipper) deliver(ctx context.Context, request []byte) bool {
	rejected, err := s.sender.send(ctx, request)
	if err != nil && rejected == 0 {
		return false
	}
	s.answered.Add(int64(len(request)))
	s.rejected += rejected
	s.firstNo = cmp.Or(s.firstNo, err)
	return true
}

// total counts the bytes that there are to ship, from the start.
func (s *Shipper) total() (size int64) {
	c := s.start
	defer c.close()
	_ = c.skipRest(func(request []byte) { size += int64(len(request)) }) // Close reports it
	return size
}
