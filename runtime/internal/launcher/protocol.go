package launcher

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

// A launcher and its worker talk in JSON: orders on the worker's standard input,
// and reports on its file descriptor 3, which leaves standard output to its bolts.
const (
	reportsFD      = 3
	reportInterval = 250 * time.Millisecond
	// orphanTime is how long a worker may take to stop once its launcher has gone.
	orphanTime = 5 * time.Second
)

type order struct {
	// Topology, in the first order, is the file as the launcher read it. The file
	// may since have changed, or have been a pipe.
	Topology []byte       `json:",omitempty"`
	Drain    bool         `json:",omitempty"`
	End      *control.End `json:",omitempty"`
}

type report struct {
	Addr     string
	Assigned bool
	Progress engine.Progress
	// End is set in the last report.
	End *control.End `json:",omitempty"`
}

// Tether is a worker's tie to the launcher that started it.
type Tether struct {
	// Topology is the text of the topology file.
	Topology []byte

	orders  chan order // closed when the launcher has gone
	reports *json.Encoder
}

// Attach takes up the tether. From then on the process cannot outlive its launcher.
func Attach() (*Tether, error) {
	syscall.CloseOnExec(reportsFD)
	orders := json.NewDecoder(os.Stdin)
	var first order
	if err := orders.Decode(&first); err != nil {
		return nil, fmt.Errorf("no launcher on standard input: %w", err)
	}
	t := &Tether{
		Topology: first.Topology, orders: make(chan order, 64),
		reports: json.NewEncoder(os.NewFile(reportsFD, "reports")),
	}
	go func() {
		for {
			var next order
			if orders.Decode(&next) != nil {
				break
			}
			t.orders <- next
		}
		close(t.orders)
		time.Sleep(orphanTime)
		os.Exit(1)
	}()
	return t, nil
}

// Serve obeys the launcher and reports to it, until the worker has stopped.
func (t *Tether) Serve(w *engine.Worker) {
	ticks := time.NewTicker(reportInterval)
	defer ticks.Stop()
	state := report{Addr: w.Addr()}
	for orders, assigned := t.orders, w.Assigned(); ; {
		state.Progress = w.Progress()
		_ = t.reports.Encode(state) // if the launcher has gone, its orders end too
		if state.End != nil {
			return
		}
		select {
		case next, open := <-orders:
			if !open {
				orders = nil
				w.Abort("the launcher has gone")
			}
			obey(w, next)
		case <-assigned:
			state.Assigned, assigned = true, nil
		case <-w.Done():
			end := w.Wait().End
			state.End = &end
		case <-ticks.C:
		}
	}
}

func obey(w *engine.Worker, o order) {
	switch {
	case o.Drain:
		w.Drain()
	case o.End != nil:
		w.Learn(*o.End)
	}
}
