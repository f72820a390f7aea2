package live

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/stormproof/stormproof/assertions"
)

// writeEvery bounds what readers can cost, however many they are. It is just under two results so far.
const writeEvery = 2*judgeEvery - lookEvery

var errBusy = errors.New("the verifier is busy")

// document is one form of the result. It is written only when somebody waits for it, and into
// memory, so that no reader holds the verifier up.
type document struct {
	write func(w io.Writer, result *assertions.Result, final bool) error

	mu sync.Mutex
	// awaited is nil while nobody waits.
	awaited *edition
	written time.Time
	// last, once there is a verdict, writes that.
	last func() *edition
}

type edition struct {
	ready chan struct{}
	body  []byte
	final bool
	err   error
}

// offer writes the result for those who wait.
func (d *document) offer(result *assertions.Result, final bool) {
	d.mu.Lock()
	e := d.awaited
	if final {
		d.last = sync.OnceValue(func() *edition { return d.fill(&edition{}, result, true) })
	} else if e == nil || time.Since(d.written) < writeEvery {
		d.mu.Unlock()
		return
	}
	d.awaited, d.written = nil, time.Now()
	d.mu.Unlock()
	if e != nil {
		close(d.fill(e, result, final).ready)
	}
}

func (d *document) fill(e *edition, result *assertions.Result, final bool) *edition {
	var body bytes.Buffer
	e.err = d.write(&body, result, final)
	e.body, e.final = body.Bytes(), final
	return e
}

// next waits for a result that is no older than the call.
func (d *document) next(ctx context.Context) (*edition, error) {
	d.mu.Lock()
	if d.awaited == nil {
		d.awaited = &edition{ready: make(chan struct{})}
	}
	e, last := d.awaited, d.last
	d.mu.Unlock()
	if last != nil {
		return last(), last().err
	}
	select {
	case <-e.ready:
		return e, e.err
	case <-ctx.Done():
	case <-time.After(requestTime / 2):
	}
	return nil, errBusy
}

func (d *document) isFinal() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.last != nil
}
