package ship

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
)

// receiverLimit is the size from which gRPC servers refuse a request by default.
const receiverLimit = 4 << 20

// Pusher sends requests that the caller makes, and waits for each to be accepted.
type Pusher struct {
	// Accepted counts the spans that the endpoint has taken.
	Accepted int

	sender   sender
	patience time.Duration
}

// NewPusher returns a Pusher that tries each request until patience has passed.
// The caller must call Close.
func (e *Endpoint) NewPusher(patience time.Duration) *Pusher {
	return &Pusher{sender: sender{endpoint: e}, patience: patience}
}

// Send returns an error unless the endpoint accepted all the spans of an encoded request.
func (p *Pusher) Send(request []byte, spans int) error {
	if len(request) >= receiverLimit {
		return fmt.Errorf("a span of %d bytes does not fit in a request of %d MiB", len(request), receiverLimit>>20)
	}
	e := p.sender.endpoint
	e.announce()
	var rejected int
	var err error
	e.during(func() { rejected, err = p.send(request) }, func() (string, error) {
		return plain.Count(p.Accepted, "span") + " accepted", p.sender.trouble()
	})
	if err != nil && rejected == 0 {
		return fmt.Errorf("gave up on %s: %s", e, e.quotable(cmp.Or(p.sender.trouble(), errNoAnswer)))
	}
	p.Accepted += max(spans-rejected, 0)
	if err != nil {
		return fmt.Errorf("%s rejected %d of a request's %d spans: %s", e, rejected, spans, e.quotable(err))
	}
	return nil
}

func (p *Pusher) send(request []byte) (rejected int, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		p.sender.await(ctx.Done(), p.patience)
		cancel()
	}()
	return p.sender.send(ctx, request)
}

// Close ends the connection.
func (p *Pusher) Close() { p.sender.close() }
