// Package membership tells a worker who else is in its run, by memberlist gossip.
//
// A member can be taken for dead when it is only paused or cut off. It comes back
// by itself, so users of this package must make a false death harmless.
package membership

import (
	"fmt"
	"io"
	"log"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/stormproof/stormproof/internal/sockets"
)

// Config says how to open a [Group].
type Config struct {
	// Self is this process. Open fills in its Addr, State and Born.
	Self Member
	// Bind is the HOST:PORT to gossip on, by TCP and UDP. Port 0 is any.
	Bind string
	// Advertise is the HOST or HOST:PORT that others reach it at, if that differs.
	Advertise string
	// Key, of 16, 24 or 32 bytes, encrypts and authenticates all gossip. Nil is none.
	Key []byte
	// Network opens the sockets. Nil is the system's.
	Network sockets.Network
	// Log takes memberlist's lines and refusals. Nil discards them.
	Log io.Writer
}

// Group is one process's view of its run's members.
type Group struct {
	list    *memberlist.Memberlist
	log     *log.Logger
	changes chan struct{}
	closed  chan struct{}
	rejoins sync.WaitGroup
	listed  atomic.Bool // this member was in a list that another sent

	// mu is taken inside memberlist's callbacks, so never held while calling it.
	mu      sync.Mutex
	self    Member
	others  map[string]Member
	missing map[string]bool // addresses of members that went without leaving
	refusal error           // the latest
	witness func(id string) bool
	doubted map[string]chan struct{} // members that only the witness keeps
}

// Open starts gossiping, as a group of one in the state [Joining].
func Open(config Config) (*Group, error) {
	if config.Log == nil {
		config.Log = io.Discard
	}
	if config.Network == nil {
		config.Network = sockets.System{}
	}
	g := &Group{
		log:     log.New(config.Log, "", 0),
		changes: make(chan struct{}, 1),
		closed:  make(chan struct{}),
		self:    config.Self,
		others:  map[string]Member{},
		missing: map[string]bool{},
		doubted: map[string]chan struct{}{},
	}
	g.self.State, g.self.Born = Joining, time.Now().UnixNano()
	if size := len(g.self.encode()); size > memberlist.MetaMaxSize {
		return nil, fmt.Errorf("the worker's name and run take %d bytes; gossip carries %d", size, memberlist.MetaMaxSize)
	}
	settings, err := g.settings(config)
	if err != nil {
		return nil, err
	}
	if g.list, err = memberlist.Create(settings); err != nil {
		_ = settings.Transport.Shutdown()
		return nil, fmt.Errorf("cannot gossip on %s: %w", config.Bind, err)
	}
	addr := g.list.LocalNode().Address()
	g.mu.Lock()
	g.self.Addr = addr
	g.mu.Unlock()
	g.rejoins.Go(g.rejoin)
	return g, nil
}

// Self returns this process.
func (g *Group) Self() Member {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.self
}

// Members returns the members that seem alive, this one too, oldest first.
func (g *Group) Members() []Member {
	g.mu.Lock()
	defer g.mu.Unlock()
	members := append(slices.Collect(maps.Values(g.others)), g.self)
	slices.SortFunc(members, byAge)
	return members
}

// Troubled reports whether this member's probes have lately gone unanswered. It
// then probes more slowly, so that many deaths at once take long to be found.
func (g *Group) Troubled() bool { return g.list.GetHealthScore() > 0 }

// Changes receives a value after Members has changed. Changes that come close
// together may give one value.
func (g *Group) Changes() <-chan struct{} { return g.changes }

// SetState tells the others this member's state, without waiting for them.
func (g *Group) SetState(state State) {
	g.mu.Lock()
	g.self.State = state
	g.mu.Unlock()
	_ = g.list.UpdateNode(time.Nanosecond) // only the wait for the broadcast can fail
	g.changed()
}

// Close stops gossiping. A member that is [Leaving] or still [Joining] first says
// goodbye, so that the others need not wait to find it dead. One that has [Ended]
// tells latecomers.
func (g *Group) Close() {
	close(g.closed)
	g.rejoins.Wait()
	joining := slices.ContainsFunc(g.Members(), func(m Member) bool { return m.State == Joining })
	// Whoever misses either broadcast finds out by probing.
	switch state := g.Self().State; {
	case state == Leaving, state == Joining:
		_ = g.list.Leave(goodbyeTime)
	case state == Ended && joining:
		_ = g.list.UpdateNode(goodbyeTime)
	}
	_ = g.list.Shutdown()
}

func (g *Group) changed() {
	select {
	case g.changes <- struct{}{}:
	default:
	}
}
