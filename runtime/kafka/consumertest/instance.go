package consumertest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/internal/rig"
	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/kafka"
)

// With franz-go's own 45 s and 3 s, a run would be over before anyone noticed a fault.
const (
	sessionTime       = time.Second
	heartbeatInterval = 100 * time.Millisecond
)

// Instance is one life of a [Service].
type Instance struct {
	// Dir is for franz.NewClient.
	Dir string

	options []kgo.Opt
	network *fault.Network
	leave   context.CancelFunc
	// afflictions counts the faults in progress, by kind, under the fleet's lock.
	afflictions map[string]int

	mu       sync.Mutex
	dead     bool
	journals []func() error // each ends one
}

// Options returns what leads a client to the broker, through the faults, and then
// own. They set a session of 1 s and a heartbeat of 100 ms, which own may change.
func (in *Instance) Options(own ...kgo.Opt) []kgo.Opt { return slices.Concat(in.options, own) }

// Alive waits out a pause, and is false once the instance was killed. No goroutine can be killed, so
// the test's stand-in for a store calls it before each write, and drops those of the dead.
func (in *Instance) Alive() bool {
	in.network.Pause.Pass()
	in.mu.Lock()
	defer in.mu.Unlock()
	return !in.dead
}

// toBroker is the part of a network that a client needs.
type toBroker struct {
	sockets.Network
	cluster kafka.Cluster
}

func (n toBroker) Dial(ctx context.Context, addr string) (net.Conn, error) {
	return n.cluster.Dial(ctx, "tcp", addr)
}

func newInstance(dir string, cluster kafka.Cluster, finished func(int)) (*Instance, context.Context) {
	ctx, leave := context.WithCancel(context.Background())
	in := &Instance{Dir: dir, network: &fault.Network{Sockets: toBroker{cluster: cluster}}, leave: leave, afflictions: map[string]int{}}
	in.options = []kgo.Opt{
		rig.Option{Opt: kgo.SeedBrokers(cluster.Brokers...), Opened: in.opened, Finished: func(count int) {
			if in.Alive() {
				finished(count)
			}
		}},
		kgo.Dialer(func(ctx context.Context, _, addr string) (net.Conn, error) { return in.network.Dial(ctx, addr) }),
		kgo.SessionTimeout(sessionTime), kgo.HeartbeatInterval(heartbeatInterval), kgo.DisableClientMetrics(),
	}
	return in, ctx
}

func (in *Instance) opened(crash func() error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.journals = append(in.journals, crash); in.dead {
		_ = crash() // the next kill tells
	}
}

// kill ends the service's context last, so that its goroutines wind down with no effect.
func (in *Instance) kill() (err error) {
	defer in.leave()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.dead = true
	in.network.Kill()
	for _, crash := range in.journals {
		err = errors.Join(err, crash())
	}
	return err
}

// afflict begins or ends a fault that lasts. Those of one kind may overlap.
func (in *Instance) afflict(kind string, change int) {
	in.afflictions[kind] += change
	in.network.Set(fault.Condition{Partitioned: in.afflictions[fault.Partition] > 0, Slow: in.afflictions[fault.Slow] > 0})
	if in.afflictions[fault.Pause] > 0 {
		in.network.Pause.Shut()
	} else {
		in.network.Pause.Open()
	}
}

func (in *Instance) serve(ctx context.Context, service Service) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("panic: %v\n%s", problem, debug.Stack())
		}
	}()
	return service(ctx, in)
}
