package flux

import (
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
)

// merge adds a file. With override, its entries replace earlier ones.
func (t *translator) merge(root setting.Value, override bool) {
	root.AllowOnly("key", slices.Concat([]string{"name", "spouts", "bolts"}, topKeys)...)
	refuseJava(root, "topologySource", "workerHooks")
	if name := root.At("name"); name.Given() && (override || !t.name.Given()) {
		t.name = name
	}
	for _, entry := range root.At("config").Entries() {
		if override || !t.config.Has(entry.Key()) {
			t.config.Set(entry.Key(), entry)
		}
	}
	mergeByID(t.objects, root.At("components"), override)
	mergeByID(t.spouts, root.At("spouts"), override)
	mergeByID(t.bolts, root.At("bolts"), override)
	t.streams = append(t.streams, root.At("streams").List()...)
}

func mergeByID(merged, list setting.Value, override bool) {
	seen := map[string]bool{}
	for _, item := range list.List() {
		id := required(item, "id")
		if seen[id] {
			item.At("id").Refuse("repeated id %q", id)
		}
		if seen[id] = true; override || !merged.Has(id) {
			merged.Set(id, item)
		}
	}
}

func ids(byID setting.Value) (keys []string) {
	for _, entry := range byID.Entries() {
		keys = append(keys, entry.Key())
	}
	return keys
}

func required(at setting.Value, key string) string {
	if !at.At(key).Given() {
		at.Refuse("%q is missing", key)
	}
	return at.At(key).Text("")
}

// refuseJava refuses the keys, unless they hold nothing.
func refuseJava(at setting.Value, keys ...string) {
	for _, key := range keys {
		if len(at.At(key).List()) > 0 {
			at.At(key).Refuse("this calls Java code, which cannot run in Go; %s", proveOnStorm)
		}
	}
}
