package flux

import (
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
)

// fieldsClass is the one Java object that needs no Java: it is a list of names.
const fieldsClass = "org.apache.storm.tuple.Fields"

// merge adds a file. With override, its entries replace earlier ones.
func (t *translator) merge(root setting.Value, override bool) {
	root.AllowOnly("key", slices.Concat([]string{"name", "spouts", "bolts"}, topKeys)...)
	refuseJava(root, "topologySource", "workerHooks")
	if name := root.At("name"); name.Given() && (override || !t.name.Given()) {
		t.name = name
	}
	for _, entry := range root.At("config").Entries() {
		if override || !t.config.At(entry.Key()).Given() {
			t.config.Set(entry.Key(), entry)
		}
	}
	for _, object := range root.At("components").List() {
		if class := required(object, "className"); class != fieldsClass {
			object.At("className").Refuse("%s is a Java object, which cannot be built in Go", setting.Printable(class))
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
		if seen[id] = true; override || !slices.Contains(ids(merged), id) {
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
			at.At(key).Refuse("this calls Java code, which cannot run in Go")
		}
	}
}
