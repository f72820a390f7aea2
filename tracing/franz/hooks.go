package franz

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// hooks keeps franz-go's calls out of the Recorder's API.
type hooks struct {
	*Recorder
	used atomic.Bool
}

var _ interface {
	kgo.HookNewClient
	kgo.HookFetchRecordBuffered
	kgo.HookFetchRecordUnbuffered
	kgo.HookClientClosed
} = (*hooks)(nil)

func (h *hooks) OnNewClient(*kgo.Client) {
	if h.used.Swap(true) {
		panic("franz: the Opts of a recorded client cannot make another; pass your own options to franz.NewClient again")
	}
}

func (h *hooks) OnFetchRecordBuffered(record *kgo.Record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.of(record).buffer(record)
}

// OnFetchRecordUnbuffered runs before a poll returns.
func (h *hooks) OnFetchRecordUnbuffered(record *kgo.Record, polled bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.of(record).unbuffer(record, polled)
}

func (h *hooks) OnClientClosed(*kgo.Client) {
	if err := h.instance.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err) // the client's Close returns nothing
	}
}
