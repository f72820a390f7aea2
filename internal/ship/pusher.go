package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// receiverLimit is the size from which gRPC servers refuse a request by default.
const receiverLimit = 4 << 20

// Pusher sends requests that the caller makes, and waits for each to be accepted.
type Pusher struct {
	// Accepted counts the spans that the endpoint has taken.
	Accepted int

	endpoint *Endpoint
	client   client
	patience time.Duration
}

// NewPusher returns a Pusher that tries each request until patience has passed.
// The caller must call Close.
func (e *Endpoint) NewPusher(patience time.Duration) (*Pusher, error) {
	client, err := e.newClient()
	if err != nil {
		return nil, err
	}
	return &Pusher{endpoint: e, client: client, patience: patience}, nil
}

// Send returns an error unless the endpoint accepted all the spans of an encoded request.
func (p *Pusher) Send(request []byte, spans int) error {
	if len(request) >= receiverLimit {
		return fmt.Errorf("a span of %d bytes does not fit in a request of %d MiB", len(request), receiverLimit>>20)
	}
	ctx, cancel := context.WithTimeout(context.Background(), p.patience)
	defer cancel()
	attempts := Shipper{endpoint: p.endpoint}
	if !attempts.deliver(ctx, p.client, request) {
		obstacle := cmp.Or(attempts.obstacle, errors.New("it did not answer"))
		return fmt.Errorf("gave up on %s after %v: %s", p.endpoint, p.patience, p.endpoint.quotable(obstacle))
	}
	p.Accepted += max(spans-attempts.rejected, 0)
	if attempts.firstNo != nil {
		return fmt.Errorf("%s rejected %d of a request's %d spans: %s", p.endpoint, attempts.rejected, spans, p.endpoint.quotable(attempts.firstNo))
	}
	return nil
}

// Close ends the connection.
func (p *Pusher) Close() { p.client.close() }
