package flux

import (
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime"
)

// fieldsClass is the one Java object that needs no Java: it is a list of names.
const fieldsClass = "org.apache.storm.tuple.Fields"

// groupingTypes are, in lower case, also a topology file's words.
var groupingTypes = []string{"SHUFFLE", "FIELDS", "ALL", "GLOBAL", "NONE", "DIRECT", "LOCAL_OR_SHUFFLE", "CUSTOM"}

// inputs returns each bolt's subscriptions.
func (t *translator) inputs() map[string][]setting.Value {
	all, latest := make([]setting.Value, len(t.streams)), map[[3]string]int{}
	for i, stream := range t.streams {
		stream.AllowOnly("key", "name", "from", "to", "grouping")
		required(stream, "from")
		if to := required(stream, "to"); !t.bolts.Has(to) {
			stream.At("to").Refuse("%s", suggest.Unknown("bolt", to, ids(t.bolts)))
		}
		if all[i], latest[ends(stream)] = t.input(stream), i; stream.Failed() {
			return nil
		}
	}
	inputs := map[string][]setting.Value{}
	for i, stream := range t.streams {
		if to := stream.At("to").Text(""); latest[ends(stream)] == i {
			inputs[to] = append(inputs[to], all[i])
		} else {
			t.note(stream, "a later stream between the same two takes the place of this one")
		}
	}
	for _, stream := range t.streams {
		if from := stream.At("from").Text(""); t.bolts.Has(from) && len(inputs[from]) == 0 {
			stream.At("from").Refuse("no stream reaches the bolt %q, so none can come from it", from)
		}
	}
	return inputs
}

// ends is equal for two subscriptions of one bolt to one stream.
func ends(stream setting.Value) [3]string {
	return [3]string{stream.At("from").Text(""), stream.At("grouping", "streamId").Text(runtime.DefaultStream), stream.At("to").Text("")}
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
	class := object.At("className")
	name, ours := t.standIn(object)
	t.passOverJava(object, "properties", "configMethods", "factory", "factoryArgs")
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
	if !ours {
		t.passOverJava(object, "constructorArgs")
	}
}

// readKey takes a grouping's fields from its constructor's argument, if it has one.
func (t *translator) readKey(args, input setting.Value) {
	switch ref := args.At("0", "ref"); {
	case len(args.List()) > 1:
		args.Refuse("expected one argument, which names the key's fields")
	case !ref.Given():
		input.Set("fields", args.At("0"))
	case !t.objects.Has(ref.Text("")):
		ref.Refuse("%s", suggest.Unknown("component", ref.Text(""), ids(t.objects)))
	case classOf(t.objects.At(ref.Text(""))) != fieldsClass:
		ref.Refuse("a key's fields must be a %s", fieldsClass)
	default:
		names := t.objects.At(ref.Text(""), "constructorArgs")
		if first := names.At("0"); first.IsList() {
			names = first
		}
		input.Set("fields", names)
	}
}
