//go:build ci

package collector_test

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

const (
	subscriptionRoots = 100
	subscriptionTree  = "testSpout:emit(" +
		"TestBoltDouble:transfer(TestBoltDouble:ack()) TestBoltOrig:transfer(TestBoltOrig:ack()) testSpout:settle())"
)

func TestRunReachesTheFileAndJaeger(t *testing.T) {
	programs := t.TempDir()
	run(t, "go", "build", "-o", programs, "./cmd/worker", "./cmd/verify")
	for _, protocol := range []string{"http", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			s := newStack(t)
			s.startJaeger(t)
			stopCollector := s.startCollector(t)
			endpoint := map[string]string{"http": "http://" + s.http, "grpc": "grpc://" + s.grpc}[protocol]
			out := filepath.Join(t.TempDir(), "run")
			run(t, filepath.Join(programs, "worker"), "up", "examples/subscription.yaml", "--out", out, "--otlp", endpoint)
			journals := provedRun(t, programs, out)

			waitFor(t, "Jaeger to have every tree", func() bool {
				trees := 0
				for _, trace := range s.search(t, "testSpout") {
					if trace.outline("") == subscriptionTree {
						trees++
					}
				}
				return trees == subscriptionRoots
			})
			stopCollector()
			if collected := provedRun(t, programs, s.file); collected != journals {
				t.Errorf("the Collector's file holds %+v, the journals %+v", collected, journals)
			}
		})
	}
}

type judgedRun struct {
	Run, Verdict string
	Spans        int
}

// provedRun returns the one run at path, which verify must pass.
func provedRun(t *testing.T, programs, path string) judgedRun {
	var result struct{ Runs []judgedRun }
	must(t, json.Unmarshal(run(t, filepath.Join(programs, "verify"), "--strict", "--format", "json", path), &result))
	if len(result.Runs) != 1 || result.Runs[0].Verdict != "pass" || result.Runs[0].Spans < 6*subscriptionRoots {
		t.Fatalf("%s holds %+v", path, result.Runs)
	}
	return result.Runs[0]
}
