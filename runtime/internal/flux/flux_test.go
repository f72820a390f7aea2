package flux_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/flux"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

const base = `spouts:
  - {id: s, className: my.Spout}
bolts:
  - {id: b, className: my.Bolt}
streams:
  - {from: s, to: b, grouping: {type: SHUFFLE}}
`

var (
	options = flux.Options{Idle: time.Second, Classes: map[string]string{
		"my.Spout": "sequence", "my.Bolt": "relay", "my.First": "first", "my.All": "all",
	}}
	catalog = topofile.Catalog{Groupings: map[string]func([]any, []int) []int{"first": func(_ []any, tasks []int) []int { return tasks[:1] }}}
	shells  = strings.NewReplacer(
		"SPOUT", "org.apache.storm.flux.wrappers.spouts.FluxShellSpout", "BOLT", "org.apache.storm.flux.wrappers.bolts.FluxShellBolt")
)

// gather writes main.yaml and further files (name, text, name, text…) into a new working folder.
func gather(t *testing.T, filter flux.Filter, main string, files ...string) (*flux.Bundle, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		must(t, os.MkdirAll(filepath.Dir(files[i]), 0o700))
		must(t, os.WriteFile(files[i], []byte(files[i+1]), 0o600))
	}
	return flux.Gather("main.yaml", []byte(shells.Replace(main)), filter, options)
}

func load(t *testing.T, main string, files ...string) (*topofile.File, error) {
	t.Helper()
	bundle, err := gather(t, flux.Filter{}, main, files...)
	if err != nil {
		return nil, err
	}
	return catalog.ParseFlux(bundle)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantTranslation(t *testing.T, bundle *flux.Bundle, want string, notes ...string) {
	t.Helper()
	root, noted, err := bundle.Translate(nil)
	must(t, err)
	var got, wanted any
	must(t, yaml.Unmarshal(root.JSON(), &got))
	must(t, yaml.Unmarshal([]byte(want), &wanted))
	if !reflect.DeepEqual(got, wanted) {
		text, _ := json.Marshal(wanted)
		t.Errorf("got  %s\nwant %s", root.JSON(), text)
	}
	for _, note := range notes {
		if !strings.Contains(strings.Join(noted, "\n"), note) {
			t.Errorf("%q lacks %q", noted, note)
		}
	}
}

func TestShellComponentsAndConfig(t *testing.T) {
	bundle, err := gather(t, flux.Filter{}, `name: shells
config: {topology.workers: 3, topology.message.timeout.secs: 7, topology.tick.tuple.freq.secs: 2, a: 1, b: 1}
spouts:
  - {id: s, className: SPOUT, constructorArgs: [[node, s.js], [x]], config: {topology.max.spout.pending: 5}, cpuLoad: 10}
bolts:
  - {id: idle, className: not.Mapped}
  - id: b
    className: BOLT
    parallelism: 2
    numTasks: 4
    constructorArgs: [[ruby, b.rb]]
    config: {c: [1]}
    configMethods:
      - {name: setDefaultStream, args: [[y]]}
      - {name: setNamedStream, args: [side, [z]]}
      - {name: addComponentConfig, args: [b, 2]}
      - {name: addComponentConfig, args: [topology.tick.tuple.freq.secs, 9]}
streams:
  - {from: s, to: b, grouping: {type: ALL}}
  - {name: unused, from: s, to: b, grouping: {type: FIELDS, args: [x]}}
  - {from: b, to: b, grouping: {type: DIRECT, streamId: side}}
`)
	must(t, err)
	wantTranslation(t, bundle, `{name: shells, workers: 3, timeout: 7s, max_pending: 5,
spouts: {s: {command: [node, s.js], fields: [x], streams: {}, parallelism: "1", end_when_idle: 1s, with: {a: 1, b: 1}}},
bolts: {b: {command: [ruby, b.rb], fields: [y], streams: {side: [z]}, parallelism: 4, tick: 9s, with: {a: 1, b: 2, c: [1]},
  inputs: [{from: s, grouping: FIELDS, fields: [x]}, {from: b, grouping: DIRECT, stream: side}]}}}`,
		`main.yaml:6: bolts.0: the bolt "idle" is left out`, "main.yaml:19: streams.0: a later stream", "--class my.All")
}

func TestSettingsThatChangeDelivery(t *testing.T) {
	bundle, err := gather(t, flux.Filter{}, `name: n
config: {topology.enable.message.timeouts: false, topology.message.timeout.secs: 7, topology.acker.executors: 2, topology.tasks: 5}
spouts:
  - {id: s, className: my.Spout, config: {stormproof.unique_ids: true, topology.acker.executors: 0}}
bolts:
  - {id: b, className: my.Bolt, numTasks: 9, config: {topology.max.task.parallelism: 3}}
streams:
  - {from: s, to: b, grouping: {type: ALL}}
`)
	must(t, err)
	wantTranslation(t, bundle, `{name: n, timeout: "0", spouts: {s: {use: sequence, parallelism: 5, with: {}, unique_ids: true}},
bolts: {b: {use: relay, parallelism: 3, with: {}, inputs: [{from: s, grouping: ALL}]}}}`,
		"main.yaml:4: spouts.0.config.topology.acker.executors: this has no effect")
}

func TestIncludes(t *testing.T) {
	bundle, err := gather(t, flux.Filter{Properties: map[string]string{"n": "4"}},
		base+"name: main\nconfig: {topology.workers: 1}\nincludes: [{file: weak.yaml}, {file: /strong.yaml, resource: true, override: true}]",
		"weak.yaml", `{name: weak, config: {topology.workers: 2, topology.max.spout.pending: 2}, includes: [{file: none}],
			spouts: [{id: s, className: other}], streams: [{from: b, to: b, grouping: {type: NONE}}]}`,
		"resources/strong.yaml", "{config: {topology.workers: ${n}}, bolts: [{id: b, className: my.Bolt, properties: [{name: copies, value: 3}]}]}")
	must(t, err)
	wantTranslation(t, bundle, `{name: main, workers: 4, max_pending: 2, spouts: {s: {use: sequence, parallelism: "1", with: {}}},
bolts: {b: {use: relay, parallelism: "1", with: {copies: 3}, inputs: [{from: s, grouping: SHUFFLE}, {from: b, grouping: NONE}]}}}`,
		"weak.yaml:1: includes: these are not read")
	if bundle.CommandFolder != "resources" {
		t.Errorf("commands run in %q", bundle.CommandFolder)
	}
}

func TestGroupings(t *testing.T) {
	const partial = "CUSTOM, customClass: {className: org.apache.storm.grouping.PartialKeyGrouping"
	for grouping, want := range map[string]string{
		"SHUFFLE": "shuffle", "ALL": "all", "GLOBAL": "global", "NONE": "none", "DIRECT": "direct",
		"LOCAL_OR_SHUFFLE": "local_or_shuffle", "FIELDS, args: [val]": "fields val",
		"CUSTOM, customClass: {className: my.First}": "custom", "CUSTOM, customClass: {className: my.All}": "all",
		"CUSTOM, customClass: {className: org.apache.storm.testing.NGrouping, constructorArgs: [1]}": "global",
		partial + "}": "partial_key modVal", partial + ", constructorArgs: [{ref: key}]}": "partial_key val",
	} {
		file, err := load(t, strings.Replace(base, "SHUFFLE", grouping, 1)+
			"components: [{id: key, className: org.apache.storm.tuple.Fields, constructorArgs: [[val]]}]")
		must(t, err)
		input := (*core.Plan)(file.Plan).Layout().Components[0].Inputs[0]
		if got := strings.Join(append([]string{input.Grouping}, input.Fields...), " "); got != want {
			t.Errorf("%s gave %s, want %s", grouping, got, want)
		}
	}
}

func TestRefusalsNameWhatWasTyped(t *testing.T) {
	for _, c := range [][3]string{
		{"my.Bolt", "your.Bolt", "main.yaml:4: bolts.0.className: Java classes cannot run in Go; name a stand-in for each with --class your.Bolt=BOLT"},
		{"my.Bolt", "my.Spout", `main.yaml:4: bolts.0.className: "sequence" is a spout`},
		{"my.Bolt", "SPOUT", "does not go here"},
		{"my.Bolt", "BOLT, factory: of", "main.yaml:4: bolts.0.factory: this calls Java"},
		{"my.Bolt", "my.Bolt, parallelism: 0", "main.yaml:4: bolts.0.parallelism:"},
		{"my.Bolt", "my.Bolt, properties: [{name: copys, value: 1}]", `main.yaml:4: bolts.0.properties: unknown option "copys"`},
		{"my.Bolt", "BOLT", "main.yaml:4: bolts.0.constructorArgs: expected a command"},
		{"my.Bolt", "BOLT, constructorArgs: [[./missing]]", `main.yaml:4: bolts.0.constructorArgs.0: cannot run "./missing"`},
		{"my.Bolt", "BOLT, constructorArgs: [[x]], configMethods: [{name: setEnv}]", `unknown method "setEnv"`},
		{"my.Bolt", "BOLT, constructorArgs: [[x]], configMethods: [{name: setNamedStream}]", "takes [stream fields]"},
		{"id: b, ", "", `main.yaml:4: bolts.0: "id" is missing`},
		{"bolts:", "  - {id: s}\nbolts:", `main.yaml:3: spouts.1.id: repeated id "s"`},
		{"bolts:", "  - {id: t, className: my.Spout, config: {topology.max.spout.pending: 1}}\nbolts:", "same for all spouts"},
		{"bolts:", "  - {id: t, className: my.Spout, config: {stormproof.stateful: true}}\nbolts:", "only for a bolt"},
		{"bolts:", "config: {stormproof.stateful: true}\nbolts:", "not for the whole topology"},
		{"to: b", "to: c", `main.yaml:6: streams.0.to: unknown bolt "c"`},
		{"from: s", "from: t", "main.yaml:6: streams.0.from:"},
		{"SHUFFLE", "SHUFLE", `main.yaml:6: streams.0.grouping.type: unknown grouping "SHUFLE"`},
		{"SHUFFLE", "FIELDS, args: [vals]", `main.yaml:6: streams.0.grouping.args.0: unknown field "vals"`},
		{"SHUFFLE", "CUSTOM, customClass: {className: your.Own}", "main.yaml:6: streams.0.grouping.customClass.className: Java classes"},
		{"streams:", "config: {topology.acker.executors: 0}\nstreams:", "main.yaml:5: config.topology.acker.executors: without ackers"},
		{"streams:", "config: {topology.ras.acker.executors.per.worker: 0}\nstreams:", "per.worker: without ackers"},
		{"streams:", "config: {topology.executor.overflow.limit: 9}\nstreams:", "overflow.limit: Storm drops tuples"},
		{"streams:", "config: {topology.multilang.serializer: my.Msgpack}\nstreams:", "serializer: children speak only JSON"},
		{"my.Spout", "my.Spout, config: {stormproof.unique_ids: false}", "main.yaml:2: spouts.0.config.stormproof.unique_ids: a durable spout's ids are unique"},
		{"streams:", "topologySource: {className: x}\nstreams:", "main.yaml:5: topologySource:"},
		{"streams:", "workerHooks: [{className: x}]\nstreams:", "main.yaml:5: workerHooks:"},
		{"SHUFFLE}}", "CUSTOM, customClass: {className: org.apache.storm.grouping.PartialKeyGrouping, constructorArgs: [ref: x]}}}\ncomponents: [{id: x, className: a.B}]", "ref: a key's fields must be"},
		{"SHUFFLE", "CUSTOM, customClass: {className: org.apache.storm.testing.NGrouping, constructorArgs: [2]}", "NGrouping=GROUPING"},
		{"streams:", "includes: [{file: /none.yaml, resource: true}]\nstreams:", "a resource may be inside a jar"},
		{"streams:", "includes: [{file: none.yaml}]\nstreams:", "main.yaml:5: includes.0.file: none.yaml: cannot read"},
		{"streams:", "includes: [{file: more.yaml}]\nstreams:", "more.yaml:2: streams.0.grouping.streamId:"},
	} {
		_, err := load(t, strings.Replace(base, c[0], c[1], 1), "more.yaml", "streams:\n- {from: s, to: b, grouping: {type: ALL, streamId: x}}")
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestSubstitution(t *testing.T) {
	t.Setenv("FLUX_TEST", "set")
	path := filepath.Join(t.TempDir(), "filter")
	must(t, os.WriteFile(path, []byte("! comment\r\na = caf\xe9\r\nlist: [x, \\\r\n  y]\r\nraw ${a}\\u00e9\\ud83d\\ude00\r\n"), 0o600))
	properties, err := flux.ReadProperties(path)
	must(t, err)
	for environment, variable := range map[bool]string{true: "set", false: "${ENV-FLUX_TEST}"} {
		bundle, err := gather(t, flux.Filter{Properties: properties, Environment: environment},
			base+"# ${a}\rname: ${a} ${list[1]} ${list[2]} ${raw} ${ENV-FLUX_TEST}")
		must(t, err)
		if want := base + "# ${a}\nname: café y ${list[2]} ${a}é😀 " + variable; string(bundle.Main.Text) != want {
			t.Errorf("got %s, want %s", bundle.Main.Text, want)
		}
		if !strings.HasPrefix(bundle.Notes[0], "main.yaml:8: ${list[2]} has no value") {
			t.Errorf("got the notes %q", bundle.Notes)
		}
	}
}

func TestNoBreakSpacesRoundAPropertysKeyAreSpaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "filter")
	must(t, os.WriteFile(path, []byte("\u00a0a.b\u00a0=\u00a0x\u00a0y\n"), 0o600))
	properties, err := flux.ReadProperties(path)
	if err != nil || properties["a.b"] != "x\u00a0y" {
		t.Errorf("got %q, %v", properties, err)
	}
}

func TestATopologyFileIsNotFlux(t *testing.T) {
	for _, source := range []string{"spouts: {id: {use: sequence}}\nconfig: {}", "spouts: [{use: sequence}]", "name: x", "prose"} {
		if bundle, err := gather(t, flux.Filter{}, source); bundle != nil || err != nil {
			t.Errorf("%s gave %v, %v", source, bundle, err)
		}
	}
}
