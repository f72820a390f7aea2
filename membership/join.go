package membership

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const joinRetry = 100 * time.Millisecond

// Join finds a run through any of the seeds, and returns a member that has
// recorded its start. If this member has no run, it adopts that member's.
//
// Seeds may be started later than their joiners, so Join tries until ctx ends.
// A seed with another topology, run or key is an error at once. Whatever Join
// returns, the group goes on calling on seeds that have not answered, which may be
// in another part of the run.
func (g *Group) Join(ctx context.Context, seeds []string) (Member, error) {
	defer g.Seek(seeds...)
	cause := errors.New("no answer")
	for {
		refused := 0
		var refusal error
		for _, seed := range seeds {
			err := g.meet(ctx, seed)
			if member, ok := g.adoptRun(); ok {
				if member.State == Ended {
					return member, fmt.Errorf("cannot join %s: run %q has ended", seed, member.Run)
				}
				// Two who join at once may each get a list without the other, and never
				// meet if the seed then dies. Of two lists that hold their receivers, one holds both.
				for err == nil && !g.listed.Load() {
					err = g.meet(ctx, seed)
				}
				return member, nil
			}
			var refusedBy refusalError
			switch {
			case errors.As(err, &refusedBy):
				refused, refusal = refused+1, fmt.Errorf("cannot join %s: %w", seed, err)
			case err == nil:
				cause = errors.New("no worker there has founded a run")
			case ctx.Err() == nil:
				cause = lastCause(err)
			}
		}
		if refused == len(seeds) {
			return Member{}, refusal
		}
		select {
		case <-time.After(joinRetry):
		case <-ctx.Done():
			if refusal != nil {
				return Member{}, refusal
			}
			return Member{}, fmt.Errorf("cannot join %s: nobody answers (%w)", strings.Join(seeds, ", "), cause)
		}
	}
}

type refusalError struct{ error }

// meet exchanges member lists with whoever is at addr.
func (g *Group) meet(ctx context.Context, addr string) error {
	done := make(chan error, 1)
	go func() {
		_, err := g.list.Join([]string{addr})
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		g.mu.Lock()
		defer g.mu.Unlock()
		// Memberlist passes a refusal on only as text.
		switch text := fmt.Sprint(err); {
		case g.refusal != nil && strings.Contains(text, g.refusal.Error()):
			return refusalError{g.refusal}
		case strings.Contains(text, "no installed keys could decrypt"):
			return refusalError{errors.New("the worker there has another key; give every worker the same one")}
		case strings.Contains(text, "encryption is not configured"):
			return refusalError{errors.New("the worker there has a key, and this one has none")}
		case strings.Contains(text, "remote state is not encrypted"):
			return refusalError{errors.New("this worker has a key, and the one there has none")}
		}
		return err
	}
}

// adoptRun takes the run of the oldest member that is past joining.
func (g *Group) adoptRun() (Member, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	others := slices.SortedFunc(maps.Values(g.others), byAge)
	i := slices.IndexFunc(others, func(m Member) bool { return m.State != Joining })
	if i < 0 {
		return Member{}, false
	}
	g.self.Run = others[i].Run
	g.self.Born = max(g.self.Born, others[len(others)-1].Born+1)
	return others[i], true
}

// Seek has the group call on these addresses, about once a second, until each has
// answered. Whoever is there and in the same run becomes a member.
func (g *Group) Seek(seeds ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, seed := range seeds {
		g.missing[seed] = true
	}
}

// rejoin keeps calling on members that went missing. Memberlist alone never
// heals a partition once both sides have given the other up.
func (g *Group) rejoin() {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-g.closed
		cancel()
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rejoinInterval):
		}
		// One answer often brings news of all, and an exchange of lists is costly. So
		// the next call is made only if this one has ended, or hangs.
		var calls sync.WaitGroup
		for called := map[string]bool{}; ; {
			addr := g.nextToCall(called)
			if addr == "" || ctx.Err() != nil {
				break
			}
			called[addr] = true
			ended := make(chan struct{})
			calls.Go(func() {
				defer close(ended)
				g.revisit(ctx, addr)
			})
			select {
			case <-ended:
			case <-time.After(callSpacing):
			}
		}
		calls.Wait()
	}
}

// nextToCall returns an address that is still missing, or "". A member that the
// witness keeps is in no hurry, and gets only a round's first call.
func (g *Group) nextToCall(called map[string]bool) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	kept := map[string]bool{}
	for id, member := range g.others {
		if g.doubted[id] != nil {
			kept[member.Addr] = true
		} else if member.State == Ready {
			delete(g.missing, member.Addr)
		}
	}
	for addr := range g.missing {
		if !called[addr] && (!kept[addr] || len(called) == 0) {
			return addr
		}
	}
	return ""
}

func (g *Group) revisit(ctx context.Context, addr string) {
	err := g.meet(ctx, addr)
	if err == nil {
		// The first exchange only tells each side that it was taken for dead.
		err = g.meet(ctx, addr)
	}
	if err == nil || errors.As(err, new(refusalError)) {
		g.mu.Lock()
		delete(g.missing, addr)
		g.mu.Unlock()
	}
}
