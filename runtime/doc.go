// Package runtime runs Storm-style topologies and records every emit, transfer
// and ack as a span that the verifier can judge.
//
// Describe a [Topology] of spouts and bolts, [Topology.Compile] it, and [Start]
// a worker with the plan in each process. Workers find each other by gossip,
// share out the tasks, and end together when the spouts run out.
//
// A tuple's values are nil, bool, int64, float64, string, []byte, []any and
// map[string]any. Other integer, float, slice and string-keyed map types are
// converted to these on emit. Every receiver gets its own copy of the values.
package runtime
