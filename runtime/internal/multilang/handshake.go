package multilang

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/tracing"
)

// handshake is the host's first message, in the shape that Storm gives it.
func handshake(task *runtime.Task, own map[string]any, pidDir string) map[string]any {
	topology := task.Topology()
	conf := map[string]any{"topology.name": topology.Name, "topology.debug": false, "topology.enable.message.timeouts": task.Timeout() > 0}
	if task.Timeout() > 0 {
		conf["topology.message.timeout.secs"] = seconds(task.Timeout())
	}
	if topology.MaxPending > 0 {
		conf["topology.max.spout.pending"] = topology.MaxPending
	}
	if task.Tick() > 0 {
		conf["topology.tick.tuple.freq.secs"] = seconds(task.Tick())
	}
	maps.Copy(conf, own)
	return map[string]any{"conf": conf, "pidDir": pidDir, "context": taskContext(topology, task)}
}

// seconds rounds up, since Storm's settings are whole numbers.
func seconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }

type table = map[string]map[string]any

func put(t table, outer, inner string, value any) {
	if t[outer] == nil {
		t[outer] = map[string]any{}
	}
	t[outer][inner] = value
}

func taskContext(topology tracing.Topology, task *runtime.Task) map[string]any {
	own, components, streamsOf := task.Component(), map[string]string{}, map[string]map[string][]string{}
	for _, component := range topology.Components {
		streamsOf[component.ID] = component.Streams
		for _, id := range component.Tasks {
			components[strconv.Itoa(id)] = component.ID
		}
	}
	targets, sourceGroupings, sourceFields := table{}, table{}, table{}
	for _, component := range topology.Components {
		for _, in := range component.Inputs {
			if in.From == own {
				put(targets, in.Stream, component.ID, grouping(in))
			}
			if component.ID == own {
				put(sourceGroupings, in.From, in.Stream, grouping(in))
				put(sourceFields, in.From, in.Stream, streamsOf[in.From][in.Stream])
			}
		}
	}
	return map[string]any{
		"taskid": task.ID(), "componentid": own, "task->component": components,
		"streams": append([]string{}, slices.Sorted(maps.Keys(streamsOf[own]))...), "stream->outputfields": streamsOf[own],
		"stream->target->grouping": targets, "source->stream->grouping": sourceGroupings, "source->stream->fields": sourceFields,
	}
}

func grouping(in tracing.Input) map[string]any {
	switch in.Grouping {
	case "fields", "global": // to Storm, global is a key of no fields
		return map[string]any{"type": "FIELDS", "fields": append([]string{}, in.Fields...)}
	case "partial_key", "custom":
		return map[string]any{"type": "CUSTOM_SERIALIZED"}
	}
	return map[string]any{"type": strings.ToUpper(in.Grouping)}
}
