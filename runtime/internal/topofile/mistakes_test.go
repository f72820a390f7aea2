package topofile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// oneSpout takes two lines.
const oneSpout = "spouts:\n  numbers: {use: sequence}\n"

// spout puts each of the spout's keys on a line, from line 3.
func spout(keys ...string) string {
	return "spouts:\n  s:\n    " + strings.Join(keys, "\n    ") + "\n"
}

// bolt puts each of the bolt's keys on a line, from line 5, and then an input unless they have one.
func bolt(keys ...string) string {
	text := oneSpout + "bolts:\n  b:\n    " + strings.Join(keys, "\n    ") + "\n"
	if !strings.Contains(text, "inputs:") {
		text += "    inputs: [{from: numbers}]\n"
	}
	return text
}

// mistakes pairs a file with the start of its message.
var mistakes = [][2]string{
	{"", `1: the file is empty`},
	{"# nothing\n---\n", `1: the file is empty`},
	{oneSpout + "---\nname: two\n", `4: a second YAML document follows "---"`},
	{"- a\n- b\n", `1: expected a map of "key: value", found a list`},
	{"name: a\nspouts:\n\ts: {use: sequence}\n", `3: not valid YAML: found character that cannot start any token, at "\ts: {use: sequence}"; indent with spaces`},
	{"name:\u00a0a\n\n" + oneSpout, `1: not valid YAML: a no-break space follows a colon, at "name:\u00a0a"`},
	{spout("use: sequence", "fields: [a, b", "parallelism: 2"), `4: not valid YAML: did not find expected ',' or ']'`},
	{spout("use: sequence", "parallelism: 2") + "   fields: [a, b]\nname: x\n", `5: not valid YAML: did not find expected key`},
	{oneSpout + "name: *nowhere\nworkers: 1\n", `3: not valid YAML: unknown anchor 'nowhere'`},
	{oneSpout + "# caf\xe9 au lait\nworkers: 1\n", `3: not valid YAML: invalid trailing UTF-8 octet, at "# caf\xe9 au lait"; save the file as UTF-8`},
	{oneSpout + "? [a]\n: b\n", `3: a key cannot be a list or a map`},
	{oneSpout + "<<: 5\n", `3: <<.0: expected a map`},

	{oneSpout + "timout: 5s\n", `3: unknown key "timout"; did you mean "timeout"?`},
	{oneSpout + "allow:\n- untracked\n- nothing-lsot\n", `5: allow.1: "nothing-lsot": no such rule or warning; did you mean "nothing-lost"?`},
	{spout("use: sequence", "unique_ids: false"), `4: spouts.s.unique_ids: a durable spout's ids are unique`},
	{oneSpout + "zzz: 1\n", `3: unknown key "zzz"; use one of "name", "workers", `},
	{oneSpout + "name: a\nname: b\n", `4: repeated key "name"; it is also on line 3`},
	{oneSpout + "workers: 0\n", `3: workers: "0" is too small; the least is 1`},
	{oneSpout + "workers: two\n", `3: workers: expected a whole number, found "two"`},
	{oneSpout + "workers:\n", `3: workers: expected a whole number, found nothing`},
	{oneSpout + "max_pending: -1\n", `3: max_pending: "-1" is too small; the least is 0`},
	{oneSpout + "max_pending: 1.000\n", `3: max_pending: expected a whole number, found "1.000"`},
	{oneSpout + "max_attempts: 1e30\n", `3: max_attempts: "1e30" is too large`},
	{oneSpout + "timeout: 5\n", `3: timeout: the duration "5" has no unit; did you mean "5s"?`},
	{oneSpout + "timeout: soon\n", `3: timeout: expected a duration, such as 250ms, 5s or 1m30s, found "soon"`},
	{oneSpout + "timeout: -1s\n", `3: timeout: "-1s" is too small`},
	{oneSpout + "on_error: Stpo\n", `3: on_error: unknown mode "Stpo"; did you mean "stop"?`},
	{oneSpout + "record_values: [yes]\n", `3: record_values: expected true or false, found a list`},
	{"name: empty\n", `1: spouts: a topology needs at least one spout`},
	{"spouts:\n  - {use: sequence}\n", `1: spouts: expected a map of "key: value", found a list`},
	{oneSpout + "  numbers: {use: sequence}\n", `3: spouts: repeated key "numbers"; it is also on line 2`},
	{oneSpout + "bolts:\n  numbers: {use: log, inputs: {from: numbers}}\n", `4: bolts.numbers: repeated name "numbers"`},
	{"spouts:\n  \"a\\n\\e[2J\": {use: \"x\\ny\"}\n", `2: spouts."a\n\x1b[2J".use: unknown spout "x\ny"; use one of "sequence", "lines"`},

	{spout("parallelism: 2"), `2: spouts.s: a spout needs "use"`},
	{spout("use: sequnce"), `3: spouts.s.use: unknown spout "sequnce"; did you mean "sequence"?`},
	{spout("use: log"), `3: spouts.s.use: "log" is a bolt; move it under "bolts"`},
	{spout("command: [no-such-program, s.py]"), `3: spouts.s.command: cannot run "no-such-program": executable file not found`},
	{spout("command: [./s.py]"), `3: spouts.s.command: cannot run "./s.py": no such file`},
	{spout("command: python3 s.py"), `3: spouts.s.command: cannot run "python3 s.py": no shell reads a command`},
	{spout("command: []"), `3: spouts.s.command: a command is a list`},
	{spout("command: [sh]", "use: lines"), `3: spouts.s.command: give "use" or "command", not both`},
	{spout("use: sequence", "durable: true"), `4: spouts.s.durable: this is only for a spout with a "command"`},
	{spout("use: sequence", "paralelism: 2"), `4: spouts.s: unknown key "paralelism"; did you mean "parallelism"?`},
	{spout("use: sequence", "parallelism: 0"), `4: spouts.s.parallelism: "0" is too small; the least is 1`},
	{spout("use: sequence", "parallelism: 1e9"), `4: spouts.s.parallelism: 1000000000 makes more than`},
	{spout("use: sequence", "with:", "  modulo: 3", "  cuont: 5"), `6: spouts.s.with: unknown option "cuont"; did you mean "count"?`},
	{spout("use: sequence", "with: {modulo: 0}"), `4: spouts.s.with.modulo: "0" is too small`},
	{spout("use: sequence", "with: {rate: -0.5}"), `4: spouts.s.with.rate: "-0.5" is too small`},
	{spout("use: sequence", "with: {rate: NaN}"), `4: spouts.s.with.rate: expected a number, found "NaN"`},
	{spout("use: sequence", "with: {tracked: maybe}"), `4: spouts.s.with.tracked: expected true or false, found "maybe"`},
	{spout("use: sequence", "fields: [n]"), `4: spouts.s.fields: sequence emits values such as ["modVal", "val"], so it needs that many fields, not ["n"]`},
	{spout("use: sequence", "fields: a, b"), `4: spouts.s.fields: expected a list of names, such as [a, b], found "a, b"`},
	{spout("use: sequence", "fields:", "  - a", "  - a"), `6: spouts.s.fields.1: repeated field "a"`},
	{spout("use: sequence", "streams: {default: [a, a]}"), `4: spouts.s.streams.default.1: repeated field "a"`},
	{spout("use: sequence", "fields: [a, b]", "streams: {default: [a, b]}"), `5: spouts.s.streams.default: the stream "default" is already declared`},
	{spout("use: sequence", "streams: {odd: [a, b], even: [a, b]}"), `2: spouts.s.with.stream: name the stream to emit on; use one of "even", "odd"`},
	{spout("use: sequence", "streams: {even: [a, b]}", "with: {stream: evn}"), `5: spouts.s.with.stream: unknown stream "evn"; did you mean "even"?`},
	{spout("use: lines"), `2: spouts.s.with: lines needs the option "path"`},
	{spout("use: lines", "with: {pth: a}"), `4: spouts.s.with: unknown option "pth"; did you mean "path"?`},
	{spout("use: lines", "with: {path: missing.txt}"), `4: spouts.s.with.path: cannot read "missing.txt": `},
	{spout("use: lines", "with: {path: .}"), `4: spouts.s.with.path: "." is a folder`},

	{bolt("use: log", "inputs: []"), `4: bolts.b: a bolt needs "inputs"`},
	{bolt("use: log", "inputs: [numbers]"), `6: bolts.b.inputs.0: expected a map of "key: value", found "numbers"`},
	{bolt("use: log", "inputs:", "- {grouping: all}"), `7: bolts.b.inputs.0: an input needs "from"`},
	{bolt("use: log", "inputs:", "- {form: numbers}"), `7: bolts.b.inputs.0: unknown key "form"; did you mean "from"?`},
	{bolt("use: log", "inputs:", "- grouping: all", "  from: numbres"), `8: bolts.b.inputs.0.from: unknown component "numbres"; did you mean "numbers"?`},
	{bolt("use: log", "inputs:", "  from: numbers", "  stream: defualt"), `8: bolts.b.inputs.0.stream: unknown stream "defualt"; did you mean "default"?`},
	{bolt("use: log", "inputs:", "- {from: numbers, grouping: SHUFLE}"), `7: bolts.b.inputs.0.grouping: unknown grouping "SHUFLE"; did you mean "shuffle"?`},
	{bolt("use: log", "inputs:", "- {from: numbers, grouping: Custom}"), `7: bolts.b.inputs.0.grouping: the grouping "custom" needs a Go function`},
	{bolt("use: log", "inputs:", "- from: numbers", "  grouping: fields"), `7: bolts.b.inputs.0.fields: grouping "fields" needs`},
	{bolt("use: log", "inputs:", "- from: numbers", "  grouping: fields", "  fields: modval"), `9: bolts.b.inputs.0.fields.0: unknown field "modval"; did you mean "modVal"?`},
	{bolt("use: log", "inputs:", "- from: numbers", "- from: numbers"), `8: bolts.b.inputs.1: repeated subscription`},
	{bolt("use: log", "tick: 1"), `6: bolts.b.tick: the duration "1" has no unit`},
	{bolt("use: log", "fields: [a]"), `6: bolts.b.fields: log emits nothing`},
	{bolt("use: log", "with: {multiply: {vall: 10}}"), `6: bolts.b.with.multiply.vall: unknown field "vall"; did you mean "val"?`},
	{bolt("use: log", "with: {multiply: {val: ten}}"), `6: bolts.b.with.multiply.val: expected a number, found "ten"`},
	{bolt("use: log", "with: {multiply: 10}"), `6: bolts.b.with.multiply: expected a map`},
	{bolt("use: log", "with: {multiply: {val: 10}}", "inputs: {from: nubmers}"), `7: bolts.b.inputs.0.from: unknown component "nubmers"`},
	{bolt("use: discard", "with: {fail_every: -2}"), `6: bolts.b.with.fail_every: "-2" is too small`},
	{bolt("use: discard", "with: {delay: 1 day}"), `6: bolts.b.with.delay: expected a duration`},
	{bolt("use: batch", "with: {wait: 0}"), `6: bolts.b.with.wait: with no "size" and no "wait"`},
	{bolt("use: count", "with: {field: vl}"), `6: bolts.b.with.field: unknown field "vl"; did you mean "val"?`},
	{bolt("use: relay", "fields: [one]"), `6: bolts.b.fields: relay passes on ["modVal", "val"] from "numbers", which do not fit its fields ["one"]`},
	{bolt("use: relay", "inputs:", "- from: numbers", "- from: c") + "  c: {use: split, inputs: {from: numbers}}\n", `8: bolts.b.inputs.1: relay passes on ["word"] from "c"`},
	{bolt("use: relay", "inputs: {from: b}"), `4: bolts.b: no spout feeds this bolt`},
	{bolt("use: relay", "inputs: {from: nubmers}") + "  a: {use: count, with: {field: val}, inputs: {from: b, grouping: fields, fields: val}}\n", `6: bolts.b.inputs.0.from: unknown component "nubmers"`},
}

func TestMistakesAreOneLineWithTheirPlace(t *testing.T) {
	for _, mistake := range mistakes {
		for _, newline := range []string{"\n", "\r\n"} {
			source, want := strings.ReplaceAll(mistake[0], "\n", newline), "t.yaml:"+mistake[1]
			_, err := Parse("t.yaml", []byte(source))
			if err == nil || !strings.HasPrefix(err.Error(), want) || strings.ContainsAny(err.Error(), "\r\n") {
				t.Errorf("%q\n got %v\nwant %s…", source, err, want)
				break
			}
		}
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	folder := t.TempDir()
	large := filepath.Join(folder, "large.otlp")
	if err := os.WriteFile(large, make([]byte, (4<<20)+1), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		folder:                                "this is a folder",
		large:                                 "over 4 MiB is too large",
		filepath.Join(folder, "missing.yaml"): "cannot read the topology file: ",
	} {
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+": "+want) {
			t.Errorf("got %v, want %s: %s…", err, path, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, mistake := range mistakes {
		f.Add([]byte(mistake[0]))
	}
	f.Add([]byte(terse))
	path := filepath.Join(f.TempDir(), "t.yaml")
	f.Fuzz(func(t *testing.T, source []byte) {
		if strings.Contains(string(source), "/") {
			t.Skip("a path could lead out of the test's folder")
		}
		_, err := Parse(path, source)
		if err != nil && (!strings.HasPrefix(err.Error(), path+":") || strings.ContainsAny(err.Error(), "\r\n\x1b")) {
			t.Errorf("not one line that names the file: %q", err)
		}
	})
}
