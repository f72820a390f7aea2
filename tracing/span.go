package tracing

import "time"

// event is a span before it has a number, ids and an end. It borrows the
// caller's slices, so a sink must copy what it keeps.
type event struct {
	variant
	// parent is zero for a span that starts a trace.
	parent Span
	// since is when the wait that this event ends began, or 0 for an instant.
	since int64
	links []Span
	// attrs are those that the variant does not settle.
	attrs []attr
}

// instant is the length of a span that has none. Jaeger counts microseconds, and
// warns of a span that does not start before it ends.
const instant = int64(time.Microsecond)

// startTime returns a time before end, even if since is from a clock that is ahead.
func (e *event) startTime(end int64) int64 {
	if 0 < e.since && e.since < end {
		return e.since
	}
	return end - instant
}

// Rough encoded sizes, for keeping frames small.
const (
	spanSize   = 400
	linkSize   = 35
	numberSize = 13
)

// size estimates the encoded size of e.
func (e *event) size() int {
	size := spanSize + linkSize*len(e.links)
	for i := range e.attrs {
		size += len(e.attrs[i].text) + numberSize*len(e.attrs[i].numbers)
	}
	return size
}
