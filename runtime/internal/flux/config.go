package flux

import (
	"math"
	"slices"
	"strconv"

	"github.com/stormproof/stormproof/internal/setting"
)

// The settings that the engine obeys.
const (
	workersKey   = "topology.workers"
	timeoutKey   = "topology.message.timeout.secs"
	timeoutsKey  = "topology.enable.message.timeouts"
	pendingKey   = "topology.max.spout.pending"
	tickKey      = "topology.tick.tuple.freq.secs"
	tasksKey     = "topology.tasks"
	mostTasksKey = "topology.max.task.parallelism"
	// These are our own. Storm passes them to the component like any other.
	uniqueIDsKey = "stormproof.unique_ids"
	statefulKey  = "stormproof.stateful"
)

// The settings that it refuses when they would change what is delivered.
const (
	ackersKey          = "topology.acker.executors"
	ackersPerWorkerKey = "topology.ras.acker.executors.per.worker"
	overflowKey        = "topology.executor.overflow.limit"
	serializerKey      = "topology.multilang.serializer"

	jsonSerializer = "org.apache.storm.multilang.JsonSerializer"
)

// wholeTopologyKeys are those that Storm does not take from a component's config.
var wholeTopologyKeys = []string{workersKey, timeoutKey, timeoutsKey, ackersKey, ackersPerWorkerKey, overflowKey, serializerKey}

func (t *translator) refuseWhatCannotBeKept() {
	ackers := t.config.At(ackersKey)
	if ackers.Empty() {
		ackers = t.config.At(ackersPerWorkerKey)
	}
	if !ackers.Empty() && ackers.Count(0, math.MinInt) <= 0 {
		ackers.Refuse("without ackers Storm acks each message as it is emitted and replays none, " +
			"and this engine always tracks a message that has an id; remove the setting, or emit without ids")
	}
	if limit := t.config.At(overflowKey); !limit.Empty() && limit.Count(0, math.MinInt) > 0 {
		limit.Refuse("Storm drops tuples beyond this limit, and this engine never does; remove the setting")
	}
	if stateful := t.config.At(statefulKey); !stateful.Empty() {
		stateful.Refuse("%s is not for the whole topology; set it in the config of each bolt that has state", statefulKey)
	}
	if serializer := t.config.At(serializerKey); !serializer.Empty() && serializer.Text("") != jsonSerializer {
		serializer.Refuse("children speak only JSON here, as with %s", jsonSerializer)
	}
}

func (t *translator) setLimits(topology setting.Value, spoutConfigs []setting.Value) {
	if workers := t.config.At(workersKey); !workers.Empty() {
		topology.Set("workers", workers)
	}
	if enabled := t.config.At(timeoutsKey); !enabled.Empty() && !enabled.Bool(true) {
		topology.Set("timeout", enabled.NewText("0"))
	} else {
		setSeconds(topology, "timeout", t.config.At(timeoutKey))
	}
	if len(spoutConfigs) == 0 {
		return
	}
	if pending := agreed(spoutConfigs, pendingKey); !pending.Empty() {
		topology.Set("max_pending", pending)
	}
}

// overlay returns the topology's settings with a component's own on top. Only a
// shell component needs more of them than the engine obeys.
func (t *translator) overlay(own setting.Value, shell bool) setting.Value {
	config := own.NewMap()
	for _, key := range []string{pendingKey, tickKey, tasksKey, mostTasksKey, uniqueIDsKey} {
		config.Set(key, t.config.At(key))
	}
	if shell && !own.Failed() {
		if t.shells++; t.shells*t.configSize > setting.LargestFile {
			own.Refuse("the copies of the topology's config in all shell components are over the limit of %d MiB", setting.LargestFile>>20)
		}
		addConfig(config, t.config)
	}
	for _, entry := range own.Entries() {
		if slices.Contains(wholeTopologyKeys, entry.Key()) {
			t.note(entry, "this has no effect, since Storm takes it only from the topology's config")
		} else {
			config.Set(entry.Key(), entry)
		}
	}
	return config
}

// agreed returns a setting that Storm keeps for each spout, and the engine only once.
func agreed(spoutConfigs []setting.Value, key string) setting.Value {
	first := spoutConfigs[0].At(key)
	for _, config := range spoutConfigs[1:] {
		if other := config.At(key); other.Canonical() != first.Canonical() {
			if other.Empty() {
				other = first
			}
			other.Refuse("%s must be the same for all spouts", key)
		}
	}
	return first
}

func setSeconds(into setting.Value, key string, seconds setting.Value) {
	if !seconds.Empty() {
		into.Set(key, seconds.NewText(strconv.Itoa(seconds.Count(0, 0))+"s"))
	}
}

func addConfig(config, more setting.Value) {
	for _, entry := range more.Entries() {
		config.Set(entry.Key(), entry)
	}
}

// childConf leaves out the engine's settings: its handshake tells those that hold.
func childConf(config setting.Value) setting.Value {
	conf := config.NewMap()
	for _, entry := range config.Entries() {
		switch entry.Key() {
		case workersKey, timeoutKey, pendingKey, tickKey:
		default:
			conf.Set(entry.Key(), entry)
		}
	}
	return conf
}
