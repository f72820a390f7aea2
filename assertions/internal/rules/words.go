package rules

import (
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/graph"
)

const none = graph.None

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
