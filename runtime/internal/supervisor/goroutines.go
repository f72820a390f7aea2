package supervisor

import (
	"context"
	"sync"
	"syscall"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
)

// Goroutines are workers in this process, on which signals are played out.
type Goroutines struct {
	Plan *core.Plan
	// Config is every worker's, but for its Settings. It needs a Network.
	Config engine.Config
	// Started, if set, is given each worker that has joined the run.
	Started func(*engine.Worker)
}

// guest is one such worker.
type guest struct {
	network     *fault.Network
	stopJoining context.CancelFunc

	mu        sync.Mutex
	worker    *engine.Worker // nil while it is joining
	doomed    bool
	awaitKill func() error
}

func (g Goroutines) start(settings engine.Settings, _ bool, orders <-chan order, tell func(report), exited func(string)) (func(syscall.Signal), error) {
	joining, stop := context.WithCancel(context.Background())
	config, w := g.Config, &guest{network: &fault.Network{Sockets: g.Config.Network}, stopJoining: stop}
	config.Settings, config.Network = settings, w.network
	go func() {
		defer stop()
		worker, err := engine.Start(joining, g.Plan, config)
		if err != nil {
			exited(err.Error())
			return
		}
		if w.arrive(worker); g.Started != nil {
			g.Started(worker)
		}
		(&Tether{network: w.network, orders: orders, tell: tell}).Serve(worker)
		exited(w.end())
	}()
	return w.signal, nil
}

func (g *guest) arrive(worker *engine.Worker) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.worker = worker; g.doomed {
		g.awaitKill = worker.Kill(g.network.Kill)
	}
}

func (g *guest) signal(s syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.doomed:
	case s == syscall.SIGKILL:
		g.stopJoining()
		if g.doomed = true; g.worker != nil {
			g.awaitKill = g.worker.Kill(g.network.Kill)
		}
	case g.worker == nil:
	case s == syscall.SIGTERM:
		go g.worker.Leave() // if it is paused, on waking
	case s == syscall.SIGSTOP:
		g.worker.Pause(true)
		g.network.Pause.Shut()
	default:
		g.worker.Pause(false)
		g.network.Pause.Open()
	}
}

func (g *guest) end() (how string) {
	g.mu.Lock()
	wait := g.awaitKill
	g.doomed = true
	g.mu.Unlock()
	if wait == nil {
		return "it stopped"
	}
	if err := wait(); err != nil {
		return err.Error()
	}
	return "it was killed"
}
