package launcher

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/progress"
	"github.com/stormproof/stormproof/runtime/internal/secret"
)

// A launcher and its worker talk in JSON: orders on the worker's standard input,
// and reports on its file descriptor 3, which leaves standard output to its bolts.
const (
	reportsFD = 3
	// orphanTime is how long a worker may take to stop once its launcher has gone.
	orphanTime = 5 * time.Second
)

// Briefing is a launcher's first word. It holds files as the launcher read them,
// since they may have changed or have been pipes.
type Briefing struct {
	Topology     []byte
	RecordValues bool
	Key          secret.Key
	// Faulty is true if faults of the network may follow.
	Faulty bool
}

type order struct {
	Briefing *Briefing        `json:",omitempty"`
	Drain    bool             `json:",omitempty"`
	End      *control.End     `json:",omitempty"`
	Network  *fault.Condition `json:",omitempty"`
	Break    bool             `json:",omitempty"`
	// Begun says that some worker has had an assignment.
	Begun bool `json:",omitempty"`
	// Seek has addresses of workers whose seeds may all have died or been cut off.
	Seek []string `json:",omitempty"`
}

type report struct {
	Addr     string
	Assigned bool
	Status   engine.Status
	// End is set in the last report.
	End *control.End `json:",omitempty"`
}

// Tether is a worker's tie to the launcher that started it.
type Tether struct {
	Briefing
	// Network is for the worker's sockets, if it is not nil.
	Network *fault.Network

	orders  chan order // closed when the launcher has gone
	reports *json.Encoder
}

// Attach takes up the tether. From then on the process cannot outlive its launcher.
func Attach() (*Tether, error) {
	syscall.CloseOnExec(reportsFD)
	orders := json.NewDecoder(os.Stdin)
	first := order{Briefing: &Briefing{}}
	if err := orders.Decode(&first); err != nil {
		return nil, fmt.Errorf("no launcher on standard input: %w", err)
	}
	t := &Tether{
		Briefing: *first.Briefing, orders: make(chan order, 64),
		reports: json.NewEncoder(os.NewFile(reportsFD, "reports")),
	}
	if t.Faulty {
		t.Network = &fault.Network{}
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
	ticks := time.NewTicker(progress.LookInterval)
	defer ticks.Stop()
	state := report{Addr: w.Addr()}
	for orders, assigned := t.orders, w.Assigned(); ; {
		state.Status = w.Status()
		_ = t.reports.Encode(state) // if the launcher has gone, its orders end too
		if state.End != nil {
			return
		}
		select {
		case next, open := <-orders:
			if !open {
				orders = nil
				w.Abort(w.Name() + " found that the launcher has gone")
			}
			t.obey(w, next)
		case <-assigned:
			state.Assigned, assigned = true, nil
		case <-w.Done():
			end := w.Wait().End
			state.End = &end
		case <-ticks.C:
		}
	}
}

func (t *Tether) obey(w *engine.Worker, o order) {
	switch {
	case o.Drain:
		w.Drain()
	case o.End != nil:
		w.Learn(*o.End)
	case o.Network != nil:
		t.Network.Set(*o.Network)
	case o.Begun:
		w.Seek(o.Seek...)
		w.Begin()
	case o.Seek != nil:
		w.Seek(o.Seek...)
	case o.Break:
		t.Network.Break()
	}
}
