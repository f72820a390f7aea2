// Package kafka has a spout that reads a topic as a consumer group, and a bolt that
// writes to one. Together they deliver each record at least once. While a broker
// is down they wait, and say so. docs/kafka.md is the manual.
package kafka

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/stormproof/stormproof/runtime"
)

// Cluster says how to reach Kafka.
type Cluster struct {
	// Brokers are some of its brokers, each as HOST:PORT.
	Brokers []string
	// TLS and SASL may be nil.
	TLS  *tls.Config
	SASL sasl.Mechanism
	// Dial, if set, makes the connections, below TLS.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)

	_ struct{}
}

// Source is what a [Spout] reads.
type Source struct {
	Cluster Cluster
	// A new Group reads the Topic from its beginning.
	Topic, Group string
	// UntilEnd stops at the offsets that were last when the run began.
	UntilEnd bool
	// Stream is the stream to emit on.
	Stream string

	_ struct{}
}

// Spout describes a durable spout, whose tasks share the topic's partitions. It emits
// the fields "key" and "value", each a string with the record's bytes, or nil for a null.
// It commits a record only when that and all before it are finished.
func Spout(name string, source Source) runtime.SpoutSpec {
	brokers := strings.Join(slices.Compact(slices.Sorted(slices.Values(source.Cluster.Brokers))), ", ")
	spec := runtime.SpoutSpec{
		Name: name, Durable: true,
		Reads: fmt.Sprintf("topic %q as group %q at %s", source.Topic, source.Group, brokers),
		New:   func() runtime.Spout { return &spout{Source: source} },
	}
	if fields := []string{"key", "value"}; source.Stream == "" {
		spec.Fields = fields
	} else {
		spec.Streams = map[string][]string{source.Stream: fields}
	}
	return spec
}

// Sink is where a [Bolt] writes.
type Sink struct {
	Cluster Cluster
	Topic   string

	_ struct{}
}

// Bolt describes a bolt that writes each input's fields "key" and "value" as a record, and
// acks once all in-sync replicas have it. A string or bytes are written as they
// are, nil as a null, and any other value as JSON.
func Bolt(name string, sink Sink, inputs ...runtime.Input) runtime.BoltSpec {
	return runtime.BoltSpec{Name: name, Inputs: inputs, New: func() runtime.Bolt { return &bolt{Sink: sink} }}
}
