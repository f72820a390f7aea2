package export

import "strings"

// Detail is the rest of an OTLP span: what no verdict rests on.
type Detail struct {
	Scope            *Scope
	Name, TraceState []byte
	// Kind and StatusCode have OTLP's numbers.
	Kind, StatusCode uint32
	StatusMessage    []byte
	Flags            uint32
	Start            int64
	Events           []Event
	// Links belong to the span's first links, in order. There may be fewer.
	Links []LinkDetail

	DroppedEvents, DroppedLinks uint32
}

// Scope names the library that recorded a span.
type Scope struct {
	Name, Version, SchemaURL []byte
	Attributes               []Attribute
	DroppedAttributes        uint32
}

// Event is a moment within a span.
type Event struct {
	Time              int64
	Name              []byte
	Attributes        []Attribute
	DroppedAttributes uint32
}

// LinkDetail is what a link holds beside its ids.
type LinkDetail struct {
	TraceState               []byte
	Attributes               []Attribute
	DroppedAttributes, Flags uint32
}

const statusError = 2

// These list OTLP's enums in the order of their numbers.
var (
	spanKinds   = []string{"unspecified", "internal", "server", "client", "producer", "consumer"}
	statusCodes = []string{"unset", "ok", "error"}
)

// enumNumber takes a name in either case, with or without a prefix such as SPAN_KIND_.
func enumNumber(name []byte, names []string) uint32 {
	for number, known := range names {
		if len(name) >= len(known) && strings.EqualFold(string(name[len(name)-len(known):]), known) {
			return uint32(number)
		}
	}
	return 0
}
