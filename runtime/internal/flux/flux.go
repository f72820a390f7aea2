// Package flux translates Storm's Flux YAML into the form of a topology file.
// docs/flux.md says what is taken and what is refused.
package flux

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/stormproof/stormproof/internal/setting"
)

// topKeys are Flux's own. It shares "name", "spouts" and "bolts" with a topology file.
var topKeys = []string{"config", "streams", "includes", "components", "topologySource", "workerHooks"}

// Options is what a command line adds to a Flux file.
type Options struct {
	// Classes maps Java classes to the names of components and groupings.
	Classes map[string]string
	// Idle is every shell spout's end_when_idle.
	Idle time.Duration
}

// Recognize reports whether a file is Flux rather than a topology file.
func Recognize(root setting.Value) bool {
	for _, components := range []setting.Value{root.At("spouts"), root.At("bolts")} {
		if components.IsMap() {
			return false
		}
		if first := components.At("0"); first.At("id").Given() || first.At("className").Given() {
			return true
		}
	}
	return slices.ContainsFunc(topKeys, func(key string) bool { return root.At(key).Given() })
}

// translator holds the files' merged content.
type translator struct {
	Options
	name, config           setting.Value
	spouts, bolts, objects setting.Value // by id
	streams                []setting.Value
	usedClasses            map[string]bool
	shells, configSize     int // each shell component gets a copy of the config
	notes                  []string
}

// Translate returns the root of an equivalent topology file, whose mistakes name
// their places in the Flux files, and notes on what has no effect. It reads no file.
func (b *Bundle) Translate(choices StandIns) (topology setting.Value, notes []string, err error) {
	document, err := setting.Parse(b.Main.Path, b.Main.Text)
	if err != nil {
		return topology, nil, err
	}
	root := document.Root()
	t := &translator{
		Options: b.Options, name: root.At("name"), config: root.At("config").NewMap(), usedClasses: map[string]bool{},
		spouts: root.At("spouts").NewMap(), bolts: root.At("bolts").NewMap(), objects: root.At("components").NewMap(),
	}
	t.merge(root, true)
	for _, include := range b.Includes {
		included, err := document.Include(include.Path, include.Text)
		if err != nil {
			return topology, nil, err
		}
		if t.merge(included, include.Override); len(included.At("includes").List()) > 0 {
			t.note(included.At("includes"), "these are not read, since includes go one level deep")
		}
	}
	if t.refuseMissingClasses(choices); root.Failed() {
		return topology, nil, root.Err()
	}
	t.configSize = len(t.config.Canonical())
	if topology = t.topology(root); t.shells > 0 && b.CommandFolder != filepath.Dir(b.Main.Path) {
		t.notes = append(t.notes, "shell components run in "+setting.Printable(b.CommandFolder))
	}
	for _, class := range slices.Sorted(maps.Keys(b.Classes)) {
		if !t.usedClasses[class] {
			t.notes = append(t.notes, "--class "+setting.Printable(class)+": nothing that runs has this class")
		}
	}
	return topology, slices.Concat(b.Notes, t.notes), document.Err()
}

func (t *translator) note(at setting.Value, format string, args ...any) {
	t.notes = append(t.notes, at.Remark(format, args...))
}

func (t *translator) topology(root setting.Value) setting.Value {
	topology, spouts, bolts := root.NewMap(), t.spouts.NewMap(), t.bolts.NewMap()
	topology.Set("name", t.name)
	var configs []setting.Value
	for _, at := range t.spouts.Entries() {
		spout, config := t.component(at, shellSpout)
		if t.Idle > 0 && spout.At("command").Given() {
			spout.Set("end_when_idle", at.NewText(t.Idle.String()))
		}
		if unique := config.At(uniqueIDsKey); !unique.Empty() {
			spout.Set("unique_ids", unique)
		}
		if stateful := config.At(statefulKey); !stateful.Empty() && stateful.Bool(false) {
			stateful.Refuse("%s is only for a bolt", statefulKey)
		}
		spouts.Set(at.Key(), spout)
		configs = append(configs, config)
	}
	inputs := t.inputs()
	for _, at := range t.bolts.Entries() {
		if len(inputs[at.Key()]) == 0 {
			t.note(at, "the bolt %q is left out, since no stream reaches it", at.Key())
			continue
		}
		bolt, config := t.component(at, shellBolt)
		bolt.Set("inputs", at.NewList(inputs[at.Key()]...))
		setSeconds(bolt, "tick", config.At(tickKey))
		if stateful := config.At(statefulKey); !stateful.Empty() {
			bolt.Set("stateful", stateful)
		}
		bolts.Set(at.Key(), bolt)
	}
	t.refuseWhatCannotBeKept()
	t.setLimits(topology, configs)
	topology.Set("spouts", spouts)
	topology.Set("bolts", bolts)
	return topology
}
