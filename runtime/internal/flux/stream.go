package flux

import (
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
)

const partialKeyClass = "org.apache.storm.grouping.PartialKeyGrouping"

// groupingTypes are, in lower case, also a topology file's words.
var groupingTypes = []string{"SHUFFLE", "FIELDS", "ALL", "GLOBAL", "NONE", "DIRECT", "LOCAL_OR_SHUFFLE", "CUSTOM"}

// inputs returns each bolt's subscriptions.
func (t *translator) inputs() map[string][]setting.Value {
	inputs, bolts := map[string][]setting.Value{}, ids(t.bolts)
	for _, stream := range t.streams {
		stream.AllowOnly("key", "name", "from", "to", "grouping")
		required(stream, "from")
		to := required(stream, "to")
		if !slices.Contains(bolts, to) {
			stream.At("to").Refuse("%s", suggest.Unknown("bolt", to, bolts))
		}
		input := t.input(stream)
		if i := slices.IndexFunc(inputs[to], func(other setting.Value) bool { return source(other) == source(input) }); i >= 0 {
			t.note(inputs[to][i], "a later stream between the same two takes the place of this one")
			inputs[to] = slices.Delete(inputs[to], i, i+1)
		}
		inputs[to] = append(inputs[to], input)
	}
	for _, stream := range t.streams {
		if from := stream.At("from").Text(""); slices.Contains(bolts, from) && len(inputs[from]) == 0 {
			stream.At("from").Refuse("no stream reaches the bolt %q, so none can come from it", from)
		}
	}
	return inputs
}

func source(input setting.Value) [2]string {
	return [2]string{input.At("from").Text(""), input.At("stream").Text(runtime.DefaultStream)}
}

func (t *translator) input(stream setting.Value) setting.Value {
	input, grouping := stream.NewMap(), stream.At("grouping")
	grouping.AllowOnly("key", "type", "streamId", "args", "customClass")
	input.Set("from", stream.At("from"))
	input.Set("stream", grouping.At("streamId"))
	typed := required(grouping, "type")
	if !slices.Contains(groupingTypes, strings.ToUpper(typed)) {
		grouping.At("type").Refuse("%s", suggest.Unknown("grouping", typed, groupingTypes))
	}
	input.Set("grouping", grouping.At("type"))
	switch strings.ToUpper(typed) {
	case "FIELDS":
		if len(grouping.At("args").List()) == 0 {
			grouping.Refuse(`FIELDS needs "args", such as [word]`)
		}
		input.Set("fields", grouping.At("args"))
	case "CUSTOM":
		t.readCustom(grouping, input)
	}
	return input
}

func (t *translator) readCustom(grouping, input setting.Value) {
	object := grouping.At("customClass")
	object.AllowOnly("key", objectKeys...)
	class, name := object.At("className"), string(runtime.PartialKey)
	if class.Text("") != partialKeyClass || t.Classes[partialKeyClass] != "" {
		name = t.standIn(object)
	}
	refuseJava(object, "properties", "configMethods", "factory", "factoryArgs")
	switch {
	case name == string(runtime.PartialKey) || name == string(runtime.Fields):
		input.Set("grouping", class.NewText(name))
		input.Set("fields", grouping.At("args"))
		t.readKey(object.At("constructorArgs"), input)
		return
	case slices.Contains(groupingTypes, strings.ToUpper(name)):
		input.Set("grouping", class.NewText(name))
	default:
		input.Set("use", class.NewText(name))
	}
	refuseJava(object, "constructorArgs")
}

// readKey takes a grouping's fields from its constructor's argument, if it has one.
func (t *translator) readKey(args, input setting.Value) {
	switch ref := args.At("0", "ref"); {
	case len(args.List()) > 1:
		args.Refuse("expected one argument, which names the key's fields")
	case !ref.Given():
		input.Set("fields", args.At("0"))
	case !slices.Contains(ids(t.objects), ref.Text("")):
		ref.Refuse("%s", suggest.Unknown("component", ref.Text(""), ids(t.objects)))
	default:
		names := t.objects.At(ref.Text(""), "constructorArgs")
		if first := names.At("0"); first.IsList() {
			names = first
		}
		input.Set("fields", names)
	}
}
