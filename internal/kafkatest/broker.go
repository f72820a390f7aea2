// Package kafkatest gives tests a Kafka broker on loopback: kfake, which needs
// only Go, or a real one, for tests with the ci tag.
package kafkatest

import (
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Broker is a cluster of one node, which stops when its test ends. Its methods
// fail that test on any error.
type Broker struct {
	// Addr is its HOST:PORT.
	Addr string
	// Fake is the present cluster of a [Fake] broker, and otherwise nil.
	Fake *kfake.Cluster
	// Access is what this package's clients need to get in, such as TLS and SASL.
	Access []kgo.Opt

	t     testing.TB
	start func() (stop func())
	stop  func()
}

// Fake starts kfake in this process.
func Fake(t testing.TB, options ...kfake.Opt) *Broker {
	t.Helper()
	b, dir, port := &Broker{t: t}, t.TempDir(), 0
	b.start = func() func() {
		cluster, err := kfake.NewCluster(append([]kfake.Opt{kfake.Ports(port), kfake.DataDir(dir)}, options...)...)
		b.must(err)
		b.Fake, b.Addr = cluster, cluster.ListenAddrs()[0]
		addr, err := net.ResolveTCPAddr("tcp", b.Addr)
		b.must(err)
		port = addr.Port
		return cluster.Close
	}
	t.Cleanup(b.Stop)
	b.Start()
	return b
}

// Stop takes the broker down. It keeps its records and its groups' offsets.
func (b *Broker) Stop() {
	if b.stop != nil {
		b.stop()
		b.stop = nil
	}
}

// Start brings a stopped broker back, at the same address.
func (b *Broker) Start() { b.stop = b.start() }

// For returns the broker for a subtest to use, but not to stop.
func (b *Broker) For(t testing.TB) *Broker {
	return &Broker{Addr: b.Addr, Fake: b.Fake, Access: b.Access, t: t}
}

func (b *Broker) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("the broker at %s: %v", b.Addr, err)
	}
}
