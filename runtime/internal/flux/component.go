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
	refuseJava(at, "factory", "factoryArgs")
	part, own := at.NewMap(), at.At("config").NewMap()
	switch class := required(at, "className"); class {
	case shellClass:
		readShell(at, part, own)
	case shellSpout, shellBolt:
		at.At("className").Refuse("%s does not go here; use %s", class, shellClass)
	default:
		part.Set("use", at.At("className").NewText(t.standIn(at)))
		refuseJava(at, "constructorArgs", "configMethods")
		part.Set("with", options(at.At("properties")))
	}
	addConfig(own, at.At("config"))
	if config = t.overlay(own); part.At("command").Given() {
		part.Set("with", childConf(config))
	}
	part.Set("parallelism", taskCount(at, config))
	return part, config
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

// standIn returns the name to which an object's class is mapped.
func (t *translator) standIn(object setting.Value) string {
	class := required(object, "className")
	name, mapped := t.Classes[class]
	if t.usedClasses[class] = true; !mapped {
		object.At("className").Refuse("the Java class %s cannot run in Go; name its stand-in with --class %[1]s=NAME", setting.Printable(class))
	}
	return name
}

func options(properties setting.Value) setting.Value {
	with := properties.NewMap()
	for _, property := range properties.List() {
		property.AllowOnly("key", "name", "value", "ref", "reflist")
		if refuseJava(property, "ref", "reflist"); !property.At("value").Given() {
			property.Refuse(`"value" is missing`)
		}
		with.Set(required(property, "name"), property.At("value"))
	}
	return with
}
