package values

import (
	"bytes"
	"math"
)

// Decode returns the values in payload, sharing no memory with it. Any bytes are
// safe to pass, and it allocates in proportion to their length.
func Decode(payload []byte) ([]any, error) {
	if _, err := Check(payload); err != nil {
		return nil, err
	}
	return DecodeChecked(nil, payload), nil
}

// DecodeChecked is Decode for a payload that has passed [Check], or was made by [Append].
// It uses room, which may be nil, for the values if they fit.
func DecodeChecked(room []any, payload []byte) []any {
	r := reader{payload: payload}
	count := r.count()
	if room == nil || count > len(room) {
		room = make([]any, count)
	}
	return r.fill(room[:count:count])
}

func (r *reader) list() []any { return r.fill(make([]any, r.count())) }

func (r *reader) fill(list []any) []any {
	for i := range list {
		list[i] = r.value()
	}
	return list
}

func (r *reader) value() any {
	switch r.tag() {
	case tagFalse:
		return false
	case tagTrue:
		return true
	case tagInt:
		return r.int()
	case tagFloat:
		return math.Float64frombits(r.floatBits())
	case tagString:
		return string(r.bytes())
	case tagBytes:
		return bytes.Clone(r.bytes())
	case tagList:
		return r.list()
	case tagMap:
		count := r.count()
		entries := make(map[string]any, count)
		for range count {
			key := string(r.bytes())
			entries[key] = r.value()
		}
		return entries
	}
	return nil
}
