package ship

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/internal/journal"
)

const (
	pollInterval = 100 * time.Millisecond
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = time.Second
	maxThrottle  = 30 * time.Second
)

// Shipper sends the frames of one journal, in order, as they are written. A
// request whose answer was lost is sent again, so a span may arrive twice.
type Shipper struct {
	endpoint *Endpoint
	accepted atomic.Pointer[journal.Position]

	closing  chan struct{} // closed when the file will grow no more
	progress chan struct{} // signalled when a request has its final answer
	done     chan struct{}
	giveUp   context.CancelFunc
	close    sync.Once
	err      error

	// These belong to the goroutine in run until done is closed.
	cursor   cursor
	obstacle error // why the request at the cursor has not gone through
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
	ctx, cancel := context.WithCancel(context.Background())
	s := &Shipper{
		endpoint: e,
		closing:  make(chan struct{}),
		progress: make(chan struct{}, 1),
		done:     make(chan struct{}),
		giveUp:   cancel,
		cursor:   from,
	}
	s.accepted.Store(&from.at)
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
		for waiting := true; waiting; {
			select {
			case <-s.progress:
			case <-s.done:
				waiting = false
			case <-time.After(patience):
				waiting = false
			}
		}
		s.giveUp()
		<-s.done
		s.err = s.shortfall()
		s.cursor.close()
	})
	return s.err
}

func (s *Shipper) run(ctx context.Context) {
	defer close(s.done)
	client, err := s.endpoint.newClient()
	if err != nil {
		s.obstacle = err
		return
	}
	defer client.close()
	for closing := false; ; {
		// A read error is met again, and reported, when Close counts what is left.
		request, end, _ := s.cursor.peek()
		if end > s.cursor.at.Offset {
			if !s.deliver(ctx, client, request) {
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
	s.obstacle = nil
	if s.firstNo == nil {
		s.accepted.Store(new(s.cursor.at))
	}
	select {
	case s.progress <- struct{}{}:
	default:
	}
}

// deliver sends a request until it has a final answer, and says whether it got one.
func (s *Shipper) deliver(ctx context.Context, client client, request []byte) bool {
	for backoff := firstBackoff; ; backoff = min(2*backoff, maxBackoff) {
		err := s.attempt(ctx, client, request)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		s.obstacle = err
		wait := backoff/2 + rand.N(backoff/2)
		if asked, ok := errors.AsType[throttled](err); ok {
			wait = max(wait, min(asked.wait, maxThrottle))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return false
		}
	}
}

// attempt sends a request once. It returns nil if the answer is final.
func (s *Shipper) attempt(ctx context.Context, client client, request []byte) error {
	if s.endpoint.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.endpoint.timeout)
		defer cancel()
	}
	answer, err := client.export(ctx, request)
	if _, ok := errors.AsType[refusal](err); ok {
		s.reject(spansIn(request), err)
		return nil
	}
	if partial := answer.GetPartialSuccess(); partial.GetRejectedSpans() > 0 {
		s.reject(int(partial.GetRejectedSpans()), fmt.Errorf("partial success %q", partial.GetErrorMessage()))
	}
	return err
}

func (s *Shipper) reject(spans int, why error) {
	s.rejected += spans
	if s.firstNo == nil {
		s.firstNo = why
	}
}
