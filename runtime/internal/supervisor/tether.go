package supervisor

import (
	"time"

	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/progress"
)

type order struct {
	Drain, Break bool
	End          *control.End
	Network      *fault.Condition
	// Begun says that some worker has had an assignment.
	Begun bool
	// Seek has addresses of workers whose seeds may all have died or been cut off.
	Seek []string
	// Marks moves the ack mark to AckMark.
	Marks   bool
	AckMark int64
}

type report struct {
	Addr     string
	Assigned bool
	Status   engine.Status
	// End is set in the last report.
	End *control.End
}

// Tether is a worker's tie to the supervisor that started it.
type Tether struct {
	network *fault.Network // nil if no faults are to come
	orders  <-chan order   // closed when the supervisor has gone
	tell    func(report)
}

// Network is for the worker's sockets.
func (t *Tether) Network() sockets.Network {
	if t.network == nil {
		return sockets.System{}
	}
	return t.network
}

// Serve obeys the supervisor and reports to it, until the worker has stopped.
func (t *Tether) Serve(w *engine.Worker) {
	ticks := time.NewTicker(progress.LookInterval)
	defer ticks.Stop()
	state := report{Addr: w.Addr()}
	for orders, assigned := t.orders, w.Assigned(); ; {
		if state.Status = w.Status(); w.Killed() {
			return
		}
		if t.tell(state); state.End != nil {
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
			state.End = new(w.Wait().End)
		case <-w.News():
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
		t.network.Set(*o.Network)
	case o.Begun:
		w.Seek(o.Seek...)
		w.Begin()
	case o.Seek != nil:
		w.Seek(o.Seek...)
	case o.Break:
		t.network.Break()
	case o.Marks:
		w.SetAckMark(o.AckMark)
	}
}
