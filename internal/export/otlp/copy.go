package otlp

import (
	"fmt"
	"io"
	"strings"

	"github.com/stormproof/stormproof/internal/export"
)

// Copy writes the spans under paths, or only those of one trace if its id is
// given. It is an error if there are none. The notes are those of export.Read.
func (w *Writer) Copy(paths []string, stdin io.Reader, traceID string) (notes []string, err error) {
	trace, ok := export.ParseTraceID(strings.TrimPrefix(strings.TrimSpace(traceID), "0x"))
	if !ok && traceID != "" {
		return nil, fmt.Errorf("%q is not a trace id, which has up to 32 hex digits", traceID)
	}
	var others export.Tally
	copied := false
	notes, err = export.ReadDetailed(paths, stdin, func(span *export.Span) error {
		if traceID != "" && span.Trace != trace {
			others.Add(span)
			return nil
		}
		copied = true
		return w.Add(span)
	})
	switch {
	case err != nil:
		return nil, err
	case others.Spans > 0 && !copied:
		return notes, fmt.Errorf("found %s, but none of the trace %x", &others, trace)
	case !copied:
		return notes, fmt.Errorf("no spans found in %q", strings.Join(paths, " "))
	}
	return notes, w.Flush()
}
