package e2e

import (
	"maps"
	"net"
	"strings"
	"testing"
)

// keepsFiles fails the test if, by its end, anything in the sandbox was made or changed.
func (s *sandbox) keepsFiles() {
	before := s.contents()
	s.Cleanup(func() {
		after := s.contents()
		if !maps.Equal(before, after) {
			maps.DeleteFunc(after, func(path, data string) bool { old, ok := before[path]; return ok && old == data })
			s.Errorf("files were removed, or these written: %q", after)
		}
	})
}

// silentPort returns the address of a TCP port that is taken, and where nobody answers.
func (s *sandbox) silentPort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestWrongTopologyFile(t *testing.T) {
	t.Parallel()
	const source = `timeout: 5s
spouts:
  numbers:
    use: sequence
    with: {count: 10}
bolts:
  print:
    use: log
    parallelism: 2
    inputs:
      - {from: numbers, stream: default, grouping: fields, fields: [modVal]}
`
	for name, c := range map[string]struct {
		right, wrong string
		says         []string
	}{
		"key":       {"timeout", "timeuot", []string{"t.yaml:1:", `"timeuot"`, `did you mean "timeout"?`}},
		"built-in":  {"sequence", "sequense", []string{"t.yaml:4:", "numbers.use", `"sequense"`, `did you mean "sequence"?`}},
		"option":    {"count", "cuont", []string{"t.yaml:5:", "numbers.with", `"cuont"`, `did you mean "count"?`}},
		"component": {"from: numbers", "from: number", []string{"t.yaml:11:", ".from", `"number"`, `did you mean "numbers"?`}},
		"stream":    {"default", "defualt", []string{"t.yaml:11:", ".stream", `"defualt"`, `did you mean "default"?`}},
		"grouping":  {"g: fields", "g: feilds", []string{"t.yaml:11:", ".grouping", `"feilds"`, `did you mean "fields"?`}},
		"field":     {"modVal", "modVall", []string{"t.yaml:11:", ".fields", `"modVall"`, `did you mean "modVal"?`}},
		"name":      {"print", "numbers", []string{"t.yaml:7:", "bolts.numbers"}},
		"negative":  {": 2", ": -2", []string{"t.yaml:9:", "print.parallelism", "-2"}},
		"duration":  {"5s", "5sec", []string{"t.yaml:1:", "timeout", "5sec"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			file := s.write("t.yaml", strings.Replace(source, c.right, c.wrong, 1))
			s.keepsFiles()
			s.worker("up", file).refuses(c.says...)
			s.worker("run", file, "--out", out).refuses(c.says...)
		})
	}
}

func TestWrongCall(t *testing.T) {
	s := newSandbox(t)
	s.variant("t.yaml")
	s.keepsFiles()
	for args, says := range map[string]string{
		"t.yaml":                             `did you mean "worker up t.yaml"?`,
		"upp t.yaml":                         `did you mean "up"?`,
		"pu t.yaml":                          `did you mean "up"?`,
		"help chekc":                         `did you mean "check"?`,
		"hlep":                               `did you mean "help"?`,
		"--verison":                          `did you mean "version"?`,
		"verfy out":                          "a program of its own",
		"begin t.yaml":                       `use one of "up", "search", "run", "check"`,
		"verify out":                         "a program of its own",
		"up":                                 "name a topology file",
		"up t.yaml 3":                        `not both "t.yaml" and "3"`,
		"up missing.yaml":                    "missing.yaml: cannot read",
		"up t.yaml -workers 3":               `did you mean "--workers"?`,
		"up t.yaml --workers 0":              "from 1 to 256",
		"up t.yaml --duration 5":             `like "30s"`,
		"up t.yaml --duration -1s":           "--duration must not be negative",
		"up t.yaml --recorder sdkk":          `did you mean "sdk"?`,
		"up t.yaml --out --strict":           "--out needs a value",
		"up t.yaml --strict --no-verify":     "--strict needs a verdict",
		"up t.yaml --strict --recorder none": "--strict needs a verdict",
		"run t.yaml --bind 7946":             "want HOST:PORT",
		"run t.yaml --join 127.0.0.1":        "want HOST:PORT",
		"run t.yaml --join 127.0.0.1:port":   "want HOST:PORT",
		"run t.yaml --name a/b":              "the worker's name",
	} {
		s.worker(strings.Fields(args)...).refuses(says)
	}
}

func TestPortInUse(t *testing.T) {
	s := newSandbox(t)
	s.keepsFiles()
	taken := s.silentPort()
	_, port, _ := strings.Cut(taken, ":")
	s.worker("run", subscription, "--bind", taken).refuses(taken, "address already in use")
	s.worker("run", subscription, "--tuple-port", port).refuses(taken, "address already in use")
}

func TestJoinThatNobodyAnswers(t *testing.T) {
	s := newSandbox(t)
	s.keepsFiles()
	silent := s.silentPort()
	s.worker("run", subscription, "--join", silent, "--join-timeout", "200ms").refuses("cannot join "+silent, "nobody answers")
}

func TestUnwritableOut(t *testing.T) {
	s := newSandbox(t)
	s.write("file", "even root cannot make a folder in a file")
	s.keepsFiles()
	for _, command := range []string{"up", "run"} {
		for _, folder := range []string{"file", "file/out"} {
			s.worker(command, subscription, "--out", folder).refuses("cannot write the run to " + folder + ": not a directory")
		}
	}
}

func TestFolderThatHoldsARun(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", subscription, "--out", out).exits(0)
	s.keepsFiles()
	for _, command := range []string{"up", "run"} {
		s.worker(command, subscription, "--out", out).refuses("out already holds a run", "--out")
	}
}

func TestVerifyWithoutTraces(t *testing.T) {
	s := newSandbox(t)
	empty, prose := s.write("empty.otlp", ""), s.write("notes.txt", "Two bolts, one stream.\n")
	s.keepsFiles()
	s.verify(empty).exits(3).says("empty.otlp is empty")
	s.verify(prose).refuses("notes.txt: ", "not")
	s.verify(".").exits(3).says("empty.otlp is empty")
}
