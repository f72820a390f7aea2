package engine

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/membership"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// The values of Config.Recorder.
const (
	RecordJournal = "journal"
	RecordSDK     = "sdk"
	RecordNothing = "none"
)

// DefaultJoinTime is how long a worker calls on its seeds.
const DefaultJoinTime = 5 * time.Second

// Config says how to start a worker. The zero Config founds a run on loopback.
type Config struct {
	Name string
	// Process is the id of this start of the worker. Empty is a new one.
	Process         string
	Bind, Advertise string
	LinkPort        int
	Join            []string
	JoinTime        time.Duration
	Run             string
	Out             rundir.Dir
	MinWorkers      int
	// DrainTime bounds a drain. 0 is a minute, or twice the timeout if that is more.
	DrainTime time.Duration
	Recorder  string
	OTLP      *ship.Endpoint
	// Variant is whatever beyond the plan all workers must agree on.
	Variant string
	Parts   Parts
}

// Start makes a worker a member of its run. ctx bounds only the joining.
func Start(ctx context.Context, plan *Plan, config Config) (_ *Worker, err error) {
	config.Name = cmp.Or(config.Name, "w"+strconv.Itoa(os.Getpid()))
	config.Bind = cmp.Or(config.Bind, "127.0.0.1:0")
	if err := rundir.CheckName("the worker's name", config.Name); err != nil {
		return nil, err
	}
	if config.Run != "" {
		if err := rundir.CheckName("the run's id", config.Run); err != nil {
			return nil, err
		}
	}
	w := newWorker(plan, config)
	listener, err := listenForLinks(config)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = listener.Close()
			w.closeWhatOpened()
		}
	}()
	joined, err := w.joinGroup(ctx, listener.Addr().(*net.TCPAddr).Port)
	if err != nil {
		return nil, err
	}
	if err := w.openFiles(joined); err != nil {
		return nil, err
	}

	self := w.group.Self()
	w.mesh = link.NewMesh(link.Identity{Process: self.ID, Run: self.Run, Topology: self.Topology}, listener, receiver{w})
	steering := control.Config{
		Self: self.ID, Quorum: w.layout.Quorum,
		DrainTime: cmp.Or(config.DrainTime, max(time.Minute, 2*w.layout.Timeout)),
	}
	for _, component := range w.layout.Components {
		steering.Components = append(steering.Components, component.Tasks)
	}
	w.machine = control.New(steering, steered{w})
	w.log.Info().Str("run", self.Run).Str("process", self.ID).Int("pid", os.Getpid()).Str("gossip", self.Addr).
		Stringer("links", listener.Addr()).Msg("started")
	w.mesh.Serve()
	w.group.SetState(membership.Ready)
	go w.live()
	return w, nil
}

func listenForLinks(config Config) (net.Listener, error) {
	host, _, err := net.SplitHostPort(config.Bind)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: want HOST:PORT", config.Bind)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(config.LinkPort)))
	if err != nil {
		return nil, fmt.Errorf("cannot take tuples: %w", err)
	}
	return listener, nil
}

// joinGroup returns the process that this one joined through, if any.
func (w *Worker) joinGroup(ctx context.Context, linkPort int) (joined string, err error) {
	self := membership.Member{
		ID: w.process, Worker: w.config.Name, Run: w.config.Run, Topology: w.layout.Fingerprint(w.config.Variant),
		LinkPort: linkPort, MinWorkers: w.config.MinWorkers,
	}
	// One command line can serve a seed and its joiners alike.
	seeds := slices.DeleteFunc(slices.Clone(w.config.Join), func(seed string) bool { return seed == w.config.Bind })
	if len(seeds) == 0 && self.Run == "" {
		self.Run = rundir.NewRun(w.layout.Name)
	}
	w.group, err = membership.Open(membership.Config{
		Self: self, Bind: w.config.Bind, Advertise: w.config.Advertise, Log: &w.gossipLog,
	})
	if err != nil || len(seeds) == 0 {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.config.JoinTime, DefaultJoinTime))
	defer cancel()
	member, err := w.group.Join(ctx, seeds)
	return member.ID, err
}

func (w *Worker) openFiles(joined string) (err error) {
	w.run = w.group.Self().Run
	if err := rundir.CheckName("the members' run", w.run); err != nil {
		return err
	}
	w.dir = cmp.Or(w.config.Out, rundir.Default(w.run))
	if err := w.dir.Claim(w.run); err != nil {
		return err
	}
	if err := w.openLog(); err != nil {
		return err
	}
	process := tracing.Process{Run: w.run, ID: w.process, Worker: w.config.Name, Joined: joined, Topology: w.layout.Describe()}
	journal := w.dir.Journal(w.process)
	switch w.config.Recorder {
	case RecordNothing:
		w.recorder = tracing.Discard(process)
		return nil
	case RecordSDK:
		w.recorder, err = tracing.OpenSDK(journal, process, w.die)
	default:
		w.recorder, err = tracing.OpenJournal(journal, process, w.die)
	}
	if err == nil && w.config.OTLP != nil {
		w.shipper = w.config.OTLP.Follow(journal, 0)
	}
	return err
}
