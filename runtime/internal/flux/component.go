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
	part, config = at.NewMap(), at.At("config").NewMap()
	part.Set("parallelism", taskCount(at))
	addConfig(config, t.config)
	switch class := required(at, "className"); class {
	case shellClass:
		readShell(at, part, config)
		addConfig(config, at.At("config"))
		part.Set("with", childConf(config))
	case shellSpout, shellBolt:
		at.At("className").Refuse("%s does not go here; use %s", class, shellClass)
	default:
		part.Set("use", at.At("className").NewText(t.standIn(at)))
		refuseJava(at, "constructorArgs", "configMethods")
		addConfig(config, at.At("config"))
		part.Set("with", options(at.At("properties")))
	}
	return part, config
}

// taskCount prefers numTasks, since every task here is an executor of its own.
func taskCount(at setting.Value) setting.Value {
	if tasks := at.At("numTasks"); tasks.Count(0, math.MinInt) > 0 { // -1 is Flux's "not set"
		return tasks
	}
	if parallelism := at.At("parallelism"); parallelism.Given() {
		return parallelism
	}
	return at.NewText("1")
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
