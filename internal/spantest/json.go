package spantest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

type object = map[string]any

const epoch = 1_790_000_000_000_000_000

// JSON returns spans as OTLP JSON, one on each line.
func JSON(spans []*Span) []byte {
	var out bytes.Buffer
	for _, s := range spans {
		resource := object{"attributes": []object{attribute("tuple.run", s.Run), attribute("service.instance.id", s.Process)}}
		group := object{"resource": resource, "scopeSpans": []object{{"spans": []object{s.otlp()}}}}
		if err := json.NewEncoder(&out).Encode(object{"resourceSpans": []object{group}}); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

func (s *Span) ids() object {
	return object{"traceId": fmt.Sprintf("%032x", s.Trace), "spanId": fmt.Sprintf("%016x", s.ID)}
}

func (s *Span) otlp() object {
	span := s.ids()
	if s.Parent != 0 {
		span["parentSpanId"] = fmt.Sprintf("%016x", s.Parent)
	}
	var attributes, links []object
	for _, name := range slices.Sorted(maps.Keys(s.Attributes)) {
		attributes = append(attributes, attribute("tuple."+name, s.Attributes[name]))
	}
	if s.JaegerWarning != "" {
		attributes = append(attributes, attribute("@jaeger@warnings", []string{s.JaegerWarning}))
	}
	for _, link := range s.Links {
		links = append(links, link.ids())
	}
	span["attributes"], span["links"], span["endTimeUnixNano"] = attributes, links, fmt.Sprint(epoch+int64(s.End))
	return span
}

func attribute(key string, v any) object { return object{"key": key, "value": value(v)} }

func value(v any) object {
	switch v := v.(type) {
	case string:
		return object{"stringValue": v}
	case []byte:
		return object{"bytesValue": v}
	case int, int64:
		return object{"intValue": fmt.Sprint(v)}
	case []int:
		return array(v)
	case []string:
		return array(v)
	}
	panic(fmt.Sprintf("spantest: no OTLP value for %T", v))
}

func array[T any](elements []T) object {
	var values []object
	for _, element := range elements {
		values = append(values, value(element))
	}
	return object{"arrayValue": object{"values": values}}
}
