package clustertest

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/journal"
)

// Recorded returns, for each span of an op, the values of the named attributes
// with "|" between them. The spans of one task are in order.
func (r Result) Recorded(op string, attributes ...string) (spans []string) {
	r.t.Helper()
	for _, process := range r.dir.Processes() {
		data, err := os.ReadFile(r.dir.Journal(process))
		for err == nil && len(data) > 0 {
			var traces ptrace.Traces
			end := journal.HeaderSize + int(binary.BigEndian.Uint32(data))
			traces, err = (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces(data[journal.HeaderSize:end])
			spans, data = appendRecorded(spans, traces, op, attributes), data[end:]
		}
		if err != nil {
			r.t.Fatal(err)
		}
	}
	return spans
}

func appendRecorded(spans []string, traces ptrace.Traces, op string, attributes []string) []string {
	for _, resource := range traces.ResourceSpans().All() {
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			all := span.Attributes().AsRaw()
			if all[contract.AttrOp] != op {
				continue
			}
			values := make([]string, len(attributes))
			for i, name := range attributes {
				if value, given := all[name]; given {
					values[i] = fmt.Sprint(value)
				}
			}
			spans = append(spans, strings.Join(values, "|"))
		}
	}
	return spans
}
