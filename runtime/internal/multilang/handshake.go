package multilang

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// handshake is the host's first message, in the shape that Storm gives it.
func handshake(task *core.Task, own map[string]any, pidDir string) map[string]any {
	l := task.Layout()
	component := l.ComponentOf(task.ID())
	conf := map[string]any{"topology.name": l.Name, "topology.debug": false, "topology.enable.message.timeouts": l.Timeout > 0}
	if l.Timeout > 0 {
		conf["topology.message.timeout.secs"] = seconds(l.Timeout)
	}
	if l.MaxPending > 0 {
		conf["topology.max.spout.pending"] = l.MaxPending
	}
	if component.Tick > 0 {
		conf["topology.tick.tuple.freq.secs"] = seconds(component.Tick)
	}
	maps.Copy(conf, own)
	return map[string]any{"conf": conf, "pidDir": pidDir, "context": taskContext(l, component, task.ID())}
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

func taskContext(l *layout.Layout, component *layout.Component, task int) map[string]any {
	components := map[string]string{}
	for id := 1; id <= l.TaskCount(); id++ {
		components[strconv.Itoa(id)] = l.ComponentOf(id).Name
	}
	outputFields, targets, sourceGroupings, sourceFields := map[string][]string{}, table{}, table{}, table{}
	for _, stream := range l.Streams {
		fields := append([]string{}, stream.Fields...)
		if stream.From == component {
			outputFields[stream.Name] = fields
			for _, subscription := range stream.Subscriptions {
				put(targets, stream.Name, subscription.To.Name, grouping(subscription.Input))
			}
		}
		if subscription := stream.SubscriptionOf(component); subscription != nil {
			put(sourceGroupings, stream.From.Name, stream.Name, grouping(subscription.Input))
			put(sourceFields, stream.From.Name, stream.Name, fields)
		}
	}
	return map[string]any{
		"taskid": task, "componentid": component.Name, "task->component": components,
		"streams": component.OutputNames(), "stream->outputfields": outputFields, "stream->target->grouping": targets,
		"source->stream->grouping": sourceGroupings, "source->stream->fields": sourceFields,
	}
}

func grouping(in layout.Input) map[string]any {
	switch in.Grouping {
	case "fields", "global": // to Storm, global is a key of no fields
		return map[string]any{"type": "FIELDS", "fields": append([]string{}, in.Fields...)}
	case "partial_key", "custom":
		return map[string]any{"type": "CUSTOM_SERIALIZED"}
	}
	return map[string]any{"type": strings.ToUpper(in.Grouping)}
}
