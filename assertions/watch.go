package assertions

import (
	"errors"
	"sync"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/internal/export"
)

// Watch judges runs from their spans as those come, in memory that does not grow with a sound run.
// Its methods may be called from any goroutine. Package live feeds one from a folder or from OTLP.
type Watch struct {
	decoders sync.Pool

	mu sync.Mutex
	*verifier
	finished bool
}

// NewWatch returns an error if the options are wrong.
func NewWatch(opts Options) (*Watch, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	w := &Watch{verifier: newVerifier(opts)}
	w.decoders.New = func() any { return export.NewDecoder(&w.collector) }
	w.collector.Around = func(commit func() []*evidence.Run) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.finished {
			w.turnDue(commit(), true)
		}
	}
	return w, nil
}

// Add takes an OTLP export request, as protobuf or JSON, and returns the latest end of a span in it.
// It takes none of its spans if it returns an error. It waits while others are being judged.
func (w *Watch) Add(record []byte) (latest int64, err error) {
	decoder, _ := w.decoders.Get().(*export.Decoder)
	defer w.decoders.Put(decoder)
	return decoder.Decode(record)
}

// SoFar calls show with the result so far, which may have no runs. Its trees can be written only during the call.
func (w *Watch) SoFar(show func(*Result)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.finished {
		return
	}
	var graphs []*graph.Graph
	result := &Result{Verdict: Inconclusive, Runs: []Run{}}
	for _, run := range w.collector.Open() {
		run.Arrange()
		g := graph.Build(run, &w.pastOf(run).graph, run.Ended())
		if graphs = append(graphs, g); w.opts.Run == "" || w.opts.Run == run.ID {
			result.add(w.judge(g))
		}
	}
	show(result.total())
	for _, g := range graphs {
		w.turn(g, true)
	}
}

// Held says how far the spans of a process are judged: up to the number through, but for those in kept,
// which are still awaited or are shown by a finding.
func (w *Watch) Held(process string) (through int64, kept []int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, run := range w.collector.Open() {
		if through, kept, known := run.Held(process); known && !w.finished {
			return through, kept
		}
	}
	return 0, nil
}

// Finish returns the verdict. A run that has not ended cannot pass. Later spans are ignored.
func (w *Watch) Finish() (*Result, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.finished {
		return nil, errors.New("the watch has given its verdict")
	}
	w.finished = true
	return w.conclude("the stream", &export.Input{})
}
