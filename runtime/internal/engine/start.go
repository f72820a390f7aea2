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
	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/membership"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine/ownspans"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/runtime/internal/statefile"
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

// Settings are all that can be said of a worker in words: by flags, in a runtime.Config, or
// by a supervisor. The zero Settings found a run on loopback.
type Settings struct {
	Name string
	// Process is the id of this start of the worker. Empty is a new one.
	Process         string
	Bind, Advertise string
	LinkPort        int
	Join            []string
	JoinTime        time.Duration
	Run             string
	Out             rundir.Dir
	// StateFrom is the folder of an earlier run whose keyed state this one goes on from, or "".
	StateFrom rundir.Dir
	// StateAsIs accepts keyed state that lacks records, or that an earlier run left in doubt.
	StateAsIs  bool
	MinWorkers int
	// DrainTime bounds a drain. 0 is a minute, or twice the timeout if that is more.
	DrainTime time.Duration
	Recorder  string
	Storage   tracing.Storage
	// RecordValues records values even if the plan does not ask for it.
	RecordValues bool
	// Key, if set, secures gossip and links. Without it Bind must be loopback,
	// unless Insecure is set.
	Key      secret.Key
	Insecure bool
	// Launched leaves reaping and the watch on the disk to a supervisor. It also has the
	// worker go on alone if its seeds are silent, since they may have been paused or killed.
	Launched bool
	// AckMark is the first one: see [Worker.SetAckMark].
	AckMark int64
}

// Config says how to start a worker.
type Config struct {
	Settings
	OTLP *ship.Endpoint
	// OwnsProgram makes the worker the global TracerProvider, unless there is one.
	OwnsProgram bool
	// Variant is whatever beyond the plan all workers must agree on.
	Variant string
	// Crowded, if set, is told why the worker drains the run unasked.
	Crowded func(warning string)
	// Network is the system's if it is nil.
	Network sockets.Network
	// Parts, if set, bring defects.
	Parts core.Parts
	// Pace, if set, is called before each call of a spout's Next, and may wait.
	Pace func()
}

// Start makes a worker a member of its run. ctx bounds only the joining.
func Start(ctx context.Context, plan *core.Plan, config Config) (_ *Worker, err error) {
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
	if err := config.Storage.Check(); err != nil {
		return nil, err
	}
	if !config.Launched { // else its supervisor has
		if err := statefile.CheckEarlier(plan.Layout(), config.StateFrom); err != nil {
			return nil, err
		}
	}
	config.RecordValues = config.RecordValues || plan.Layout().RecordValues
	if config.Network == nil {
		config.Network = sockets.System{}
	}
	w := newWorker(plan.Layout(), config)
	access, err := openAccess(config)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = access.Close()
			w.closeWhatOpened()
		}
	}()
	seed, err := w.joinGroup(ctx, access.Addr().(*net.TCPAddr).Port)
	if err != nil {
		return nil, err
	}
	if err := w.openFiles(seed); err != nil {
		return nil, err
	}

	w.core = core.New(plan, core.Config{
		Worker: config.Name, Run: w.run, RecordValues: config.RecordValues,
		Recorder: w.recorder, Log: w.log, Host: host{w}, Parts: config.Parts, Pace: config.Pace,
	})
	w.core.SetAckMark(config.AckMark)
	self := w.group.Self()
	w.mesh = link.NewMesh(link.Identity{Process: self.ID, Run: self.Run, Topology: self.Topology}, access, receiver{w})
	steering := control.Config{
		Self: self.ID, Name: config.Name, Quorum: w.layout.Quorum,
		DrainTime: cmp.Or(config.DrainTime, max(time.Minute, 2*w.layout.Timeout)),
	}
	for _, component := range w.layout.Components {
		steering.Components = append(steering.Components, component.Tasks)
	}
	w.machine = control.New(steering, steered{w})
	w.log.Info().Str("run", self.Run).Str("process", self.ID).Int("pid", os.Getpid()).Str("gossip", self.Addr).
		Stringer("links", access.Addr()).Msg("started")
	w.mesh.Serve()
	w.group.Consult(w.mesh.InTouch)
	w.group.SetState(membership.Ready)
	go w.live()
	return w, nil
}

// joinGroup returns the member that this one joined through, if any.
func (w *Worker) joinGroup(ctx context.Context, linkPort int) (seed membership.Member, err error) {
	self := membership.Member{
		ID: w.process, Worker: w.config.Name, Run: w.config.Run, Topology: w.layout.Fingerprint(w.config.Variant),
		LinkPort: linkPort, MinWorkers: w.config.MinWorkers,
	}
	// One command line can serve a seed and its joiners alike.
	seeds := slices.DeleteFunc(slices.Clone(w.config.Join), func(seed string) bool { return seed == w.config.Bind })
	if len(seeds) == 0 && self.Run == "" {
		self.Run = rundir.NewRun(w.layout.Name)
	}
	gossip := membership.Config{
		Self: self, Bind: w.config.Bind, Advertise: w.config.Advertise, Key: w.config.Key.Gossip(), Log: &w.gossipLog,
		Network: w.config.Network,
	}
	if w.group, err = membership.Open(gossip); err != nil || len(seeds) == 0 {
		return seed, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.config.JoinTime, DefaultJoinTime))
	defer cancel()
	seed, err = w.group.Join(ctx, seeds)
	if w.config.Launched {
		err = nil
	}
	return seed, err
}

func (w *Worker) openFiles(seed membership.Member) (err error) {
	w.run = w.group.Self().Run
	if err := rundir.CheckName("the members' run", w.run); err != nil {
		return err
	}
	w.dir = cmp.Or(w.config.Out, rundir.Default(w.run))
	if err := w.dir.Claim(w.run); err != nil {
		return err
	}
	peers := w.dir.Processes()
	// A leaver that was cut off drains alone, so a live seed in the folder overrules the mark.
	if !w.config.Launched && !slices.Contains(peers, seed.ID) && (w.dir.Ended(tracing.Finished) || w.dir.Ended(tracing.Drained)) {
		return fmt.Errorf("%s already holds a run, %q, which has ended; choose another id with --run, and another folder with --out", w.dir, w.run)
	}
	if seed.ID != "" && seed.State != membership.Joining {
		if err := w.checkFolderOf(seed.ID); err != nil {
			return err
		}
	}
	if err := statefile.Prepare(w.dir, w.layout, w.config.StateFrom, w.config.StateAsIs); err != nil {
		return err
	}
	if w.layout.HasKeyedState() {
		if err := w.dir.AddMember(w.process); err != nil {
			return err
		}
	}
	if err := w.openLog(); err != nil {
		return err
	}
	process := tracing.Process{Run: w.run, ID: w.process, Worker: w.config.Name, Peers: peers, Topology: w.layout.Describe()}
	if seed.State != membership.Joining { // else it may never have a journal
		process.Joined = seed.ID
	}
	var lock *reaper.Lock
	switch journal := w.dir.Journal(w.process); w.config.Recorder {
	case RecordNothing:
		w.recorder = tracing.Discard(process)
	case RecordSDK: // not written ahead, so it takes no lock and is never reaped
		w.recorder, err = w.config.Storage.OpenSDK(journal, process, w.die)
	default:
		if !w.config.Launched {
			if lock, err = reaper.TakeLock(w.dir, w.process); err != nil {
				w.log.Warn().Err(err).Msg("cannot lock the journal, so nobody can reap it after a crash")
			}
		}
		w.recorder, err = w.config.Storage.OpenJournal(journal, process, w.die)
	}
	if err != nil {
		lock.Release()
		return err
	}
	w.openOwnSpans(process)
	w.reaper = &reaper.Reaper{Dir: w.dir, Recorder: w.recorder, OTLP: w.config.OTLP, Log: w.log}
	w.reaper.Start(w.process, lock, !w.config.Launched && w.config.Recorder != RecordNothing)
	return nil
}

// checkFolderOf refuses a member that has opened its files elsewhere, if tasks are to find their keyed state here.
func (w *Worker) checkFolderOf(process string) error {
	if !w.layout.HasKeyedState() || w.config.Launched || w.dir.HasMember(process) {
		return nil
	}
	return fmt.Errorf("%s does not write into %s, and a task with keyed state would lose that when it moved; give all workers the same --out, on a file system that they share",
		rundir.WorkerOf(process), w.dir)
}

func (w *Worker) openOwnSpans(process tracing.Process) {
	if w.config.Recorder == RecordNothing {
		w.ownSpans = ownspans.Discard()
		return
	}
	w.ownSpans = ownspans.New(w.dir.OwnSpans(w.process), process.Attributes(), w.log)
	if w.config.OwnsProgram {
		w.ownSpans.OfferGlobally(w.layout.Name)
	}
}
