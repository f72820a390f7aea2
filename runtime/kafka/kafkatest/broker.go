// Package kafkatest gives a test a Kafka broker in memory, which can run in
// virtual time. That needs `go test -tags synctests`, for franz-go's sake.
package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime/internal/bubble"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
	"github.com/stormproof/stormproof/runtime/kafka"
)

// Owner is a search's trial, or a *testing.T.
type Owner interface{ Cleanup(func()) }

// Broker is kfake, with one node. On an error its methods stop the test or the
// search, so they are for the goroutine that builds or checks a run.
type Broker struct {
	owner   Owner
	network sockets.Memory
	fake    *kfake.Cluster

	running   context.Context
	strangers sync.WaitGroup
}

// Start starts a broker that stops with its owner. In a search it puts rebalances among the faults.
func Start(owner Owner) *Broker {
	b := &Broker{owner: owner}
	if !tagged && bubble.Inside() {
		b.must(errors.New("franz-go is safe in virtual time only under `go test -tags synctests`; add that, or set RealTime"))
	}
	running, stop := context.WithCancel(context.Background())
	b.running = running
	owner.Cleanup(stop) // in case kfake does not start
	var err error
	b.fake, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(time.Millisecond),
		kfake.ListenFn(b.listen))
	b.must(err)
	b.fake.ControlKey(kmsg.Fetch.Int16(), b.doleOut)
	b.fake.ControlKey(kmsg.JoinGroup.Int16(), b.hurryRebalance)
	owner.Cleanup(func() {
		stop()
		b.strangers.Wait()
		b.fake.Close()
	})
	if trial, ok := owner.(interface{ OnRebalance(func(time.Duration)) }); ok {
		trial.OnRebalance(b.Rebalance)
	}
	return b
}

// doleOut answers a fetch with little, and the listener makes it late. A consumer would otherwise have
// all the records at once, and be done before a commit or a rebalance.
func (b *Broker) doleOut(request kmsg.Request) (kmsg.Response, error, bool) { //nolint:staticcheck // kfake's order
	b.fake.KeepControl()
	if fetch := request.(*kmsg.FetchRequest); fetch.Rack != ownRack {
		fetch.MaxBytes = 1 // the first batch is given whatever its size
	}
	return nil, nil, false
}

// hurryRebalance ends a rebalance before its members give up on it. kfake miscounts them once one has
// expired while it waited to sync, and restarts its timer at each retry, so the group would never form.
func (b *Broker) hurryRebalance(request kmsg.Request) (kmsg.Response, error, bool) { //nolint:staticcheck // kfake's order
	b.fake.KeepControl()
	join := request.(*kmsg.JoinGroupRequest)
	join.RebalanceTimeoutMillis -= join.RebalanceTimeoutMillis / 4
	return nil, nil, false
}

// Cluster is for [kafka.Spout] and [kafka.Bolt]. Only its Dial reaches the broker.
func (b *Broker) Cluster() kafka.Cluster {
	return kafka.Cluster{
		Brokers: b.fake.ListenAddrs(),
		Dial:    func(ctx context.Context, _, addr string) (net.Conn, error) { return b.network.Dial(ctx, addr) },
	}
}

// ownRack marks the fetches of this package's clients.
const ownRack = "kafkatest"

func (b *Broker) connect(options ...kgo.Opt) (*kgo.Client, error) {
	cluster := b.Cluster()
	return kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(cluster.Brokers...), kgo.Dialer(cluster.Dial), kgo.Rack(ownRack), kgo.DisableClientMetrics(),
	}, options)...)
}

func (b *Broker) must(err error) {
	if err == nil {
		return
	}
	err = fmt.Errorf("kafkatest: %w", err)
	if t, ok := b.owner.(testing.TB); ok {
		t.Fatal(err)
	}
	testrun.Abandon(err)
}
