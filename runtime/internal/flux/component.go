package flux

import (
	"math"

	"github.com/stormproof/stormproof/internal/setting"
)

var (
	objectKeys    = []string{"id", "className", "constructorArgs", "properties", "configMethods", "factory", "factoryArgs"}
	componentKeys = append([]string{"parallelism", "numTasks", "config", "cpuLoad", "onHeapMemoryLoad", "offHeapMemoryLoad"}, objectKeys...)
)

// component translates a spout or bolt, and returns Storm's settings for it too.
// shellClass is the wrapper of its kind.
func (t *translator) component(at setting.Value, shellClass string) (part, config setting.Value) {
	at.AllowOnly("key", componentKeys...)
	part, own, class := at.NewMap(), at.At("config").NewMap(), classOf(at)
	switch class {
	case shellClass:
		readShell(at, part, own)
	case shellSpout, shellBolt:
		at.At("className").Refuse("%s does not go here; use %s", class, shellClass)
	}
	addConfig(own, at.At("config"))
	config = t.overlay(own, class == shellClass)
	part.Set("parallelism", taskCount(at, config))
	if class == shellClass {
		part.Set("with", childConf(config))
	} else {
		t.readStandIn(at, part)
	}
	return part, config
}

// readStandIn fills in what runs in place of a Java class.
func (t *translator) readStandIn(at, part setting.Value) {
	name, ours := t.standIn(at)
	with := at.At("properties").NewMap()
	if ours && classOf(at) == wordSpoutClass {
		actAsWordSpout(with, part.At("parallelism"))
	}
	if ours {
		t.note(at.At("className"), "the built-in %s runs in place of %s", name, classOf(at))
	}
	t.passOverJava(at, "constructorArgs", "configMethods", "factory", "factoryArgs")
	for _, property := range at.At("properties").List() {
		property.AllowOnly("key", "name", "value", "ref", "reflist")
		if !t.passOverJava(property, "ref", "reflist") && !property.At("value").Given() {
			property.Refuse(`"value" is missing`)
		}
		with.Set(required(property, "name"), property.At("value"))
	}
	part.Set("use", at.At("className").NewText(name))
	part.Set("with", with)
}

// passOverJava notes the keys that set up the Java object, and reports whether there are any.
func (t *translator) passOverJava(at setting.Value, keys ...string) (found bool) {
	for _, key := range keys {
		if len(at.At(key).List()) > 0 {
			t.note(at.At(key), "this is for the Java class, and has no effect on its stand-in")
			found = true
		}
	}
	return found
}

// taskCount goes by tasks and not executors, since every task here runs on its own.
func taskCount(at, config setting.Value) setting.Value {
	tasks := at.NewText("1")
	switch {
	case at.At("numTasks").Count(0, math.MinInt) > 0: // -1 is Flux's "not set"
		tasks = at.At("numTasks")
	case !config.At(tasksKey).Empty():
		tasks = config.At(tasksKey)
	case at.At("parallelism").Given():
		tasks = at.At("parallelism")
	}
	if most := config.At(mostTasksKey); !most.Empty() && most.Count(1, 1) < tasks.Count(1, 1) {
		return most
	}
	return tasks
}
