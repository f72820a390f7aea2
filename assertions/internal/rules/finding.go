package rules

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
)

const none = graph.None

// Whose fault a violation is.
const (
	Engine   = "engine"
	Bolt     = "bolt"
	Spout    = "spout"
	Consumer = "consumer"
	Recorder = "recorder"
	// Nobody is for a violation that the spans lay on no one.
	Nobody = "nobody"
)

// Finding is one thing that a check found.
type Finding struct {
	Message string
	// Spans show it. The first is the one that the message is about.
	Spans []int32
	// Fault is whose it is. Empty is Engine.
	Fault string
	// Doubt says why the finding is not proved. It is empty for a violation.
	Doubt string
}

func spans(positions ...int32) []int32 {
	return slices.DeleteFunc(positions, func(i int32) bool { return i == none })
}

func found(witnesses []int32, format string, args ...any) Finding {
	return Finding{Message: fmt.Sprintf(format, args...), Spans: witnesses}
}

func (f Finding) by(fault string) Finding {
	f.Fault = fault
	return f
}
