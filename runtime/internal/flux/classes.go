package flux

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
)

const (
	wordSpoutClass  = "org.apache.storm.testing.TestWordSpout"
	partialKeyClass = "org.apache.storm.grouping.PartialKeyGrouping"
	// firstTasksClass sends each tuple to the first N tasks, which for N = 1 is global.
	firstTasksClass = "org.apache.storm.testing.NGrouping"

	proveOnStorm = "to prove the Java code itself, record it on Storm, as docs/storm.md shows"
)

// builtIns has those of Storm's own classes whose job a built-in does.
var builtIns = map[string]string{
	wordSpoutClass:  "words",
	partialKeyClass: "partial_key",
	"org.apache.storm.flux.wrappers.bolts.LogInfoBolt":   "log",
	"org.apache.storm.flux.examples.TestPrintBolt":       "log",
	"org.apache.storm.flux.examples.StatefulWordCounter": "count",
	"org.apache.storm.testing.TestWordCounter":           "count",
}

// StandIns lists the names that can stand in for a "spout", a "bolt" and a "grouping".
type StandIns map[string][]string

// classOf gives Storm's classes the package that they have had since 1.0.
func classOf(object setting.Value) string {
	class := required(object, "className")
	if rest, old := strings.CutPrefix(class, "backtype.storm."); old {
		return "org.apache.storm." + rest
	}
	return class
}

// standIn returns the name that runs in place of an object's class, or "".
// The user's choice comes before ours.
func (t *translator) standIn(object setting.Value) (name string, ours bool) {
	typed := required(object, "className")
	if t.usedClasses[typed] = true; t.Classes[typed] != "" {
		return t.Classes[typed], false
	}
	if args := object.At("constructorArgs"); classOf(object) == firstTasksClass && args.Canonical() == "[1]" {
		return "global", true
	}
	return builtIns[classOf(object)], true
}

// refuseMissingClasses names them all at once, so that one more command can mend them all.
func (t *translator) refuseMissingClasses(choices StandIns) {
	var first setting.Value
	var missing []string
	listed, offers := map[string]bool{shellSpout: true, shellBolt: true}, map[string]string{}
	need := func(role string, object setting.Value) {
		class := required(object, "className")
		if name, _ := t.standIn(object); name != "" || listed[class] {
			return
		}
		if listed[class] = true; missing == nil {
			first = object.At("className")
		}
		missing = append(missing, "--class "+shellWord(class)+"="+strings.ToUpper(role))
		offers[role] = strings.ToUpper(role) + " is one of " + strings.Join(choices[role], ", ")
	}
	for _, spout := range t.spouts.Entries() {
		need("spout", spout)
	}
	reached := map[string]bool{}
	for _, stream := range t.streams {
		reached[stream.At("to").Text("")] = true
		if strings.EqualFold(stream.At("grouping", "type").Text(""), "CUSTOM") {
			need("grouping", stream.At("grouping", "customClass"))
		}
	}
	for _, bolt := range t.bolts.Entries() {
		if reached[bolt.Key()] {
			need("bolt", bolt)
		}
	}
	if missing != nil {
		first.Refuse("Java classes cannot run in Go; name a stand-in for each with %s, where %s; or, %s",
			strings.Join(missing, " "), strings.Join(slices.Sorted(maps.Values(offers)), ", and "), proveOnStorm)
	}
}

// shellWord keeps a shell from expanding the $ of a nested class.
func shellWord(class string) string {
	if class = setting.Printable(class); strings.Contains(class, "$") {
		return fmt.Sprintf("'%s'", class)
	}
	return class
}

// actAsWordSpout sets the options with which words does what TestWordSpout does:
// each task emits one of five names every 100 ms, with no id.
func actAsWordSpout(with, tasks setting.Value) {
	var names []setting.Value
	for name := range strings.FieldsSeq("nathan mike jackson golda bertels") {
		names = append(names, with.NewText(name))
	}
	with.Set("list", with.NewList(names...))
	with.Set("rate", with.NewText(strconv.Itoa(10*tasks.Count(1, 1))))
	with.Set("tracked", with.NewText("false"))
}
