package components

import (
	"fmt"
	"math"
	"slices"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"

	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

// log writes a line for each input, and acks once the line is out.
type log struct {
	factors       map[string]any // an int64 or a float64, by field
	logger        *zerolog.Logger
	payload, json []byte
}

func configureLog(c Config) func() runtime.Bolt {
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Inputs...))))
	factors := map[string]any{}
	for _, entry := range c.With.At("multiply").Entries() {
		if c.Inputs != nil && !slices.Contains(known, entry.Key()) {
			entry.Refuse("%s", suggest.Unknown("field", entry.Key(), known))
			break
		}
		factors[entry.Key()] = entry.Number()
	}
	return func() runtime.Bolt { return &log{factors: factors} }
}

func (l *log) Open(task *runtime.Task) error {
	l.logger = task.Logger()
	return nil
}

func (l *log) Execute(in *runtime.Tuple, out *runtime.Collector) (err error) {
	if in.IsTick() {
		return nil
	}
	logged := in.Values()
	for i, name := range in.Fields() {
		if factor, ok := l.factors[name]; ok {
			if logged[i], err = multiply(logged[i], factor); err != nil {
				return fmt.Errorf("cannot multiply the field %q: %w", name, err)
			}
		}
	}
	if l.payload, err = values.Append(l.payload[:0], logged); err != nil {
		return err
	}
	l.json = values.AppendJSON(l.json[:0], l.payload)
	line := l.logger.Info().RawJSON("values", l.json)
	if span := trace.SpanContextFromContext(in.Context()); span.IsValid() {
		line = line.Stringer("trace_id", span.TraceID()).Stringer("span_id", span.SpanID())
	}
	line.Msg("tuple")
	out.Ack(in)
	return nil
}

// multiply gives an int64 for two of them, and otherwise a float64.
func multiply(value, factor any) (any, error) {
	a, valueIsInt := value.(int64)
	if b, factorIsInt := factor.(int64); valueIsInt && factorIsInt {
		if a != 0 && (a*b/a != b || a == -1 && b == math.MinInt64) {
			return nil, fmt.Errorf("%d times %d does not fit an int64", a, b)
		}
		return a * b, nil
	}
	x, ok := asFloat(value)
	if !ok {
		return nil, fmt.Errorf("it holds %T, not a number", value)
	}
	y, _ := asFloat(factor)
	return x * y, nil
}

func asFloat(number any) (float64, bool) {
	if n, ok := number.(int64); ok {
		return float64(n), true
	}
	f, ok := number.(float64)
	return f, ok
}
