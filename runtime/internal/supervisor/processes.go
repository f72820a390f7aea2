package supervisor

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
)

const (
	// TetherFlag tells `worker run` to call [Attach].
	TetherFlag = "tethered"
	// Orders come on a worker's standard input. Reports go to this file descriptor, which
	// leaves standard output to its bolts.
	reportsFD = 3
	// orphanTime is how long a worker may take to stop once its supervisor has gone.
	orphanTime = 5 * time.Second
)

// Processes are workers that are further processes of this program.
type Processes struct {
	// Path is the topology file, if there is one. Source is all that was read for
	// it, since the files may have changed or have been pipes.
	Path   string
	Source []byte
	// Bug names a defect for every worker.
	Bug string
	// Mute discards their standard output.
	Mute bool

	screen *Screen
}

// On returns workers whose output keeps clear of the screen's table.
func (p Processes) On(screen *Screen) Processes {
	p.screen = screen
	return p
}

// Briefing is a supervisor's first word to a process.
type Briefing struct {
	Processes
	engine.Settings
	// Faulty is true if faults of the network may follow.
	Faulty bool
}

func (p Processes) start(settings engine.Settings, faulty bool, orders <-chan order, tell func(report), exited func(string)) (func(syscall.Signal), error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	reports, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	args := []string{"run", "--" + TetherFlag, "--name=" + settings.Name, "--out=" + string(settings.Out)} // the last two are for people
	if p.Path != "" {
		args = append(args, "--", p.Path)
	}
	cmd := exec.Command(executable, args...)
	if cmd.Stderr, cmd.ExtraFiles, cmd.SysProcAttr = p.screen.inPlaceOf(os.Stderr), []*os.File{theirs}, childAttributes(); !p.Mute {
		cmd.Stdout = p.screen.inPlaceOf(os.Stdout)
	}
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = reports.Close()
		return nil, err
	}
	go func() {
		encoder := gob.NewEncoder(in)
		_ = encoder.Encode(Briefing{p, settings, faulty}) // its exit is an event of its own
		for o := range orders {
			_ = encoder.Encode(o)
		}
	}()
	go func() {
		decodeEach(gob.NewDecoder(reports), tell)
		_ = reports.Close()
		_ = cmd.Wait() // cmd.ProcessState tells how it went
		exited(cmd.ProcessState.String())
	}()
	return func(s syscall.Signal) { _ = cmd.Process.Signal(s) }, nil // it may have exited just now
}

func decodeEach[T any](decoder *gob.Decoder, take func(T)) {
	for {
		var next T
		if decoder.Decode(&next) != nil {
			return
		}
		take(next)
	}
}

// Attach takes up the tether. From then on the process cannot outlive its supervisor.
func Attach(in io.Reader) (*Tether, Briefing, error) {
	syscall.CloseOnExec(reportsFD)
	var briefing Briefing
	decoder := gob.NewDecoder(in)
	if err := decoder.Decode(&briefing); err != nil {
		return nil, briefing, fmt.Errorf("no launcher on standard input: %w", err)
	}
	orders, reports := make(chan order), gob.NewEncoder(os.NewFile(reportsFD, "reports"))
	t := &Tether{orders: queued(orders), tell: func(r report) { _ = reports.Encode(r) }} // if the supervisor has gone, its orders end too
	if briefing.Faulty {
		t.network = &fault.Network{Sockets: sockets.System{}}
	}
	go func() {
		decodeEach(decoder, func(o order) { orders <- o })
		close(orders)
		time.Sleep(orphanTime)
		os.Exit(1)
	}()
	return t, briefing, nil
}
