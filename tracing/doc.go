// Package tracing records what a stream processor does as the OpenTelemetry
// spans of the trace contract, from which verify proves delivery and acks.
//
// A [Recorder] numbers the spans of one process without gaps, and never samples
// or cuts them. The spans are proof only if the engine keeps two duties:
//
//   - Record a span and apply its effect as one atomic step per task. With a
//     [Batch], hold the effect back until the commit.
//   - Call [Recorder.Flush] before an effect leaves the process: before a tuple,
//     an ack or a confirmation goes to a socket, and before a spout hears of a
//     settle or a give-up.
//
// A Recorder that has had nothing to record for half a second records a mark, so
// that a live verifier can tell a quiet process from one whose spans are late.
//
// [New] records through an engine's own TracerProvider, and [OpenJournal] into
// a file that is proof even after a crash.
//
// The file is in the proto form of the Collector's file exporter. Each frame
// holds a contiguous run of span numbers, so the whole frames left by a killed
// process are a prefix of its history.
package tracing
