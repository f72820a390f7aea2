package bugs

import (
	"slices"
	"sync/atomic"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

func changedValue(l *layout.Layout) core.Parts {
	var erred atomic.Bool
	return core.Parts{Queue: func(inbox core.Queue, _ dropFunc) core.Queue {
		return queueFunc(func(a core.Arrival) {
			if stream := l.Streams[a.Stream]; len(stream.Fields) > 0 && !erred.Swap(true) {
				a = confirmed(a) // at the size that was sent
				a.Payload = changeOne(a.Payload, stream.SubscriptionOf(l.ComponentOf(a.Target)).Key)
			}
			inbox.Push(a)
		})
	}}
}

// changeOne spares the key if it can, since another key would break the grouping too.
func changeOne(payload []byte, key []int) []byte {
	decoded, _ := values.Decode(payload) // the engine has checked it
	at := len(decoded) - 1
	for at > 0 && slices.Contains(key, at) {
		at--
	}
	decoded[at] = another(decoded[at])
	changed, _ := values.Append(nil, decoded) // decoded values can be encoded
	return changed
}

// another keeps the commonest types, so that the bolt notices nothing.
func another(value any) any {
	switch v := value.(type) {
	case int64:
		return v ^ 1
	case string:
		return v + "?"
	case bool:
		return !v
	}
	return int64(0)
}
