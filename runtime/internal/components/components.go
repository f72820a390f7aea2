// Package components holds the built-in spouts and bolts that a topology file
// names with "use". They have no more access to the runtime than a user's own.
package components

import (
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime"
)

// Definition is a kind of spout or bolt. Exactly one of Spout and Bolt is set;
// it reads the options, refuses wrong ones, and fills in how tasks are made.
type Definition struct {
	Name string
	// Options are the keys allowed under "with".
	Options []string
	// Fields are the usual names of the values that it emits.
	Fields []string
	// PassesOn says that it emits its inputs' values instead.
	PassesOn bool
	// DeclaresStreams says that Spout or Bolt fills in the spec's streams, of which
	// it may use any. It is called first, with neither Stream nor Inputs.
	DeclaresStreams bool

	Spout func(Config, *runtime.SpoutSpec)
	Bolt  func(Config, *runtime.BoltSpec)
}

// Emits reports whether the component ever emits.
func (d Definition) Emits() bool { return d.PassesOn || d.DeclaresStreams || len(d.Fields) > 0 }

// Config is what a topology file says about one component.
type Config struct {
	// With holds the options.
	With setting.Value
	// Folder is where relative paths start.
	Folder string
	// Stream is the stream to emit on.
	Stream string
	// Inputs holds the fields of each of a bolt's inputs. It is nil if one of
	// them does not exist, which compiling the topology reports.
	Inputs [][]string
}

// StreamOption is the option that chooses [Config.Stream].
const StreamOption = "stream"

// BuiltIn returns every built-in definition.
func BuiltIn() []Definition {
	return []Definition{
		{Name: "sequence", Spout: configureSequence, Fields: []string{"modVal", "val"}, Options: spoutOptions("count", "modulo")},
		{Name: "lines", Spout: configureLines, Fields: []string{"line"}, Options: spoutOptions("path")},
		{Name: "words", Spout: configureWords, Fields: []string{"word"}, Options: spoutOptions("list", "count")},
		{Name: "kafka", Spout: configureKafkaSpout, Fields: kafkaFields, Options: kafkaOptions("group", "until", StreamOption)},
		{Name: "relay", Bolt: faulty(configureRelay), PassesOn: true, Options: boltOptions("copies", StreamOption)},
		{Name: "batch", Bolt: faulty(configureBatch), PassesOn: true, Options: boltOptions("size", "wait", StreamOption)},
		{Name: "split", Bolt: faulty(configureSplit), Fields: []string{"word"}, Options: boltOptions("field", StreamOption)},
		{Name: "count", Bolt: configureCount, Fields: []string{"word", "count"}, Options: boltOptions("field", "state", StreamOption)},
		{Name: "log", Bolt: faulty(configureLog), Options: boltOptions("multiply")},
		{Name: "discard", Bolt: faulty(configureDiscard), Options: boltOptions()},
		{Name: "kafka", Bolt: configureKafkaBolt, Options: kafkaOptions()},
	}
}

func spoutOptions(own ...string) []string {
	return append(own, "rate", "tracked", StreamOption)
}

func boltOptions(own ...string) []string {
	return slices.Concat(own, []string{"delay", "fail_every", "ignore_every", "panic_every", "reject_every"})
}
