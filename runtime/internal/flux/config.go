package flux

import (
	"strconv"

	"github.com/stormproof/stormproof/internal/setting"
)

// The settings that the engine obeys.
const (
	workersKey = "topology.workers"
	timeoutKey = "topology.message.timeout.secs"
	pendingKey = "topology.max.spout.pending"
	tickKey    = "topology.tick.tuple.freq.secs"
)

func (t *translator) setLimits(topology setting.Value, spoutConfigs []setting.Value) {
	if workers := t.config.At(workersKey); !workers.Empty() {
		topology.Set("workers", workers)
	}
	if len(spoutConfigs) == 0 {
		return
	}
	setSeconds(topology, "timeout", agreed(spoutConfigs, timeoutKey))
	if pending := agreed(spoutConfigs, pendingKey); !pending.Empty() {
		topology.Set("max_pending", pending)
	}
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
