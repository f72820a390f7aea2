package e2e

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/stormproof/stormproof/assertions"
)

// The ways in which a receiver treats a request.
const (
	takes       = iota
	hangsUp     // as if down; the port stays taken, so that no other test gets it
	holds       // answers only once it has recovered
	losesAnswer // keeps the spans and hangs up, as in a restart
)

// receiver is an OTLP/HTTP endpoint that keeps what it takes, as a journal.
type receiver struct {
	s        *sandbox
	flag     string
	mood     atomic.Int32
	taken    output
	released chan struct{}
}

func (s *sandbox) receiver(mood int32) *receiver {
	r := &receiver{s: s, released: make(chan struct{})}
	r.mood.Store(mood)
	server := httptest.NewServer(r)
	s.Cleanup(server.Close)
	r.flag = "--otlp=" + server.URL
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	mood := r.mood.Load()
	body, err := io.ReadAll(request.Body)
	if mood == holds {
		select {
		case <-r.released:
		case <-request.Context().Done():
			return
		}
	}
	if err == nil && mood != hangsUp {
		_, _ = r.taken.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
	}
	if mood == hangsUp || mood == losesAnswer {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
}

func (r *receiver) recover() {
	r.mood.Store(takes)
	close(r.released)
}

// wantAll wants what the receiver took to prove the run, with every span of the journals.
func (r *receiver) wantAll(journals assertions.Run) {
	r.s.Helper()
	var result assertions.Result
	verify := r.s.verify("--format=json", "--allow=nothing-open", r.s.write("received.otlp", r.taken.String())).exits(0)
	r.s.must(json.Unmarshal([]byte(verify.stdout.String()), &result))
	if got := result.Runs[0].Spans; got != journals.Spans {
		r.s.Errorf("the receiver has %d spans, and the journals %d", got, journals.Spans)
	}
}
