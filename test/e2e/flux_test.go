package e2e

import (
	"os"
	"syscall"
	"testing"
)

const fluxNumbers = `name: ${ENV-FLUX_NAME}
includes: [{file: streams.yaml}]
spouts:
  - id: numbers
    className: my.Numbers
    properties: [{name: count, value: ${count}}]
bolts:
  - {id: sink, className: my.Sink, parallelism: 2}
  - {id: lonely, className: my.Other}
`

// The include is a pipe, which only the launcher can read.
func TestFluxWorkersGetWhatTheLauncherRead(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "FLUX_NAME=from-flux")
	s.must(syscall.Mkfifo(s.path("streams.yaml"), 0o600))
	go func() { // if this fails, so does the run
		_ = os.WriteFile(s.path("streams.yaml"), []byte("streams: [{from: numbers, to: sink, grouping: {type: FIELDS, args: [val]}}]"), 0o600)
	}()
	s.worker("up", s.write("flux.yaml", fluxNumbers), "--filter", s.write("dev.properties", "count=20"), "--env-filter",
		"--class", "my.Numbers=sequence", "--class", "my.Sink=log", "--strict", "--out", out).
		exits(0).says("Running from-flux on 2 workers", `flux.yaml:9: bolts.1: the bolt "lonely" is left out`)
}

func TestFluxRefusals(t *testing.T) {
	s := newSandbox(t)
	file := s.write("flux.yaml", "spouts:\n  - {id: s, className: my.Spout}\n")
	for _, command := range []string{"up", "run", "check"} {
		s.worker(command, file).refuses("flux.yaml:2:", "--class my.Spout=SPOUT")
		s.worker(command, subscription, "--env-filter").refuses("--env-filter is only for a Flux file")
	}
	s.worker("check", file, "--class", "my.Spout").refuses("want JAVA.CLASS=NAME")
	s.worker("check", file, "--filter", "missing").refuses("missing: cannot read the filter file")
	s.worker("check", s.write("unfilled.yaml", fluxNumbers)).refuses("unfilled.yaml:6:", "--filter")
}

func TestFluxFileOfStormsOwnClassesRunsAsItIs(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", "--duration=500ms", s.write("flux.yaml", `
spouts: [{id: names, className: org.apache.storm.testing.TestWordSpout}]
bolts:
  - {id: tally, className: org.apache.storm.testing.TestWordCounter, parallelism: 2}
  - {id: print, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}
streams:
  - {from: names, to: tally, grouping: {type: FIELDS, args: [word]}}
  - {from: tally, to: print, grouping: {type: GLOBAL}}
`)).exits(0).says("the built-in words runs in place of", "PASS")
}
