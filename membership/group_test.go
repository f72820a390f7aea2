package membership

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type node struct {
	*Group
	close func()
}

func open(t *testing.T, id, run, topology string) node {
	t.Helper()
	return openWith(t, Config{Self: Member{ID: id, Worker: id, Run: run, Topology: topology}, Bind: "127.0.0.1:0"})
}

func openWith(t *testing.T, config Config) node {
	t.Helper()
	g, err := Open(config)
	if err != nil {
		t.Fatal(err)
	}
	n := node{g, sync.OnceFunc(g.Close)}
	t.Cleanup(n.close)
	return n
}

func found(t *testing.T, id string) node {
	t.Helper()
	n := open(t, id, t.Name(), t.Name())
	n.SetState(Ready)
	return n
}

func (n node) join(t *testing.T, seed node) node {
	t.Helper()
	if _, err := n.Join(t.Context(), []string{seed.Self().Addr}); err != nil {
		t.Fatal(err)
	}
	n.SetState(Ready)
	return n
}

// awaitReady waits, on change events alone, for just these members in this order.
func (n node) awaitReady(t *testing.T, want ...string) {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		var got []string
		for _, member := range n.Members() {
			got = append(got, strings.TrimSuffix(member.ID+" "+string(member.State), " ready"))
		}
		if slices.Equal(got, want) {
			return
		}
		select {
		case <-n.Changes():
		case <-timeout:
			t.Fatalf("%s sees %q, want %q", n.Self().ID, got, want)
		}
	}
}

func TestMembersJoinLeaveAndDie(t *testing.T) {
	t.Parallel()
	youngest := open(t, "a", "", t.Name()) // opened first, but the last to join
	founder := found(t, "c")
	second := open(t, "b", "", t.Name()).join(t, founder)
	youngest.join(t, second)
	for _, n := range []node{founder, second, youngest} {
		n.awaitReady(t, "c", "b", "a")
		if run := n.Self().Run; run != t.Name() {
			t.Errorf("%s is in run %q", n.Self().ID, run)
		}
	}
	second.SetState(Leaving)
	founder.awaitReady(t, "c", "b leaving", "a")
	second.close()
	founder.close() // without a word
	youngest.awaitReady(t, "a")
}

func TestMemberThatWentMissingIsCalledOnAgain(t *testing.T) {
	t.Parallel()
	founder := found(t, "a")
	lost := open(t, "b", "", t.Name()).join(t, founder)
	founder.awaitReady(t, "a", "b")
	lost.close()
	founder.awaitReady(t, "a")

	// It knows of nobody, so only the founder's calls can find it.
	back := openWith(t, Config{Self: Member{ID: "b2", Run: t.Name(), Topology: t.Name()}, Bind: lost.Self().Addr})
	back.SetState(Ready)
	back.awaitReady(t, "a", "b2")
}

func TestAnotherTopologyOrRunIsRefused(t *testing.T) {
	t.Parallel()
	founder := found(t, "a")
	for want, stranger := range map[string]node{
		"runs another topology": open(t, "b", "", "other"),
		"is in another run":     open(t, "c", "other", t.Name()),
	} {
		_, err := stranger.Join(t.Context(), []string{founder.Self().Addr})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
	founder.awaitReady(t, "a")
}

func TestRunThatHasEndedCannotBeJoined(t *testing.T) {
	t.Parallel()
	founder := found(t, "a")
	founder.SetState(Ended)
	if _, err := open(t, "b", "", t.Name()).Join(t.Context(), []string{founder.Self().Addr}); err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("got %v", err)
	}
}

func TestPortInUseAndSilentSeedAreNamed(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	addr := silent.Addr().String()
	if _, err := Open(Config{Self: Member{ID: "a"}, Bind: addr}); err == nil || err.Error() != "cannot listen on "+addr+": address already in use" {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := open(t, "b", "", "t").Join(ctx, []string{addr}); err == nil || !strings.Contains(err.Error(), addr+": nobody answers") {
		t.Errorf("got %v", err)
	}
}

func TestMemberStaysWhileTheWitnessSpeaksForIt(t *testing.T) {
	t.Parallel()
	founder, answers := found(t, "a"), make(chan bool)
	founder.Consult(func(id string) bool { return id == "b" && <-answers })
	mute := open(t, "b", "", t.Name()).join(t, founder)
	founder.awaitReady(t, "a", "b")
	mute.close()
	for range 3 {
		answers <- true // it is asked only once gossip has given b up
		if members := founder.Members(); len(members) != 2 {
			t.Fatalf("the members are %v", members)
		}
	}
	close(answers)
	founder.awaitReady(t, "a")
}

func TestThoseWhoJoinAtOnceMeetThoughTheirSeedDies(t *testing.T) {
	t.Parallel()
	founder := found(t, "a")
	joiners := []node{open(t, "b", "", t.Name()), open(t, "c", "", t.Name())}
	var joins sync.WaitGroup
	for _, n := range joiners {
		joins.Go(func() {
			if _, err := n.Join(t.Context(), []string{founder.Self().Addr}); err != nil {
				t.Error(err)
			}
		})
	}
	joins.Wait()
	if len(joiners[0].Members()) < 3 && len(joiners[1].Members()) < 3 {
		t.Error("only the seed knows of both")
	}
}
