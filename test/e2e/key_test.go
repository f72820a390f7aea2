package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"
)

const (
	sharedKey = "q3Zr8Lw1uVx0+T5n/KcA7yHd2mPe9sBfGj4oXi6RtN0="
	otherKey  = "Zm9yIGFub3RoZXIgY2x1c3RlciBhbHRvZ2V0aGVyISE="
)

func (s *sandbox) keyFlag() string { return "--key-file=" + s.write("shared.key", sharedKey+"\n") }

// wantKeyKept looks for the key in the run's folder and in further texts.
func (s *sandbox) wantKeyKept(texts ...string) {
	s.Helper()
	for path, text := range s.contents() {
		if strings.HasPrefix(path, s.path(out)) {
			texts = append(texts, text)
		}
	}
	for _, text := range texts {
		if strings.Contains(text, sharedKey) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(sharedKey))) {
			s.Errorf("the key shows in %.200q", text)
		}
	}
}

func TestUpGivesItsWorkersTheKey(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"file", "variable"} {
		t.Run(source, func(t *testing.T) {
			s := newSandbox(t)
			file, env := s.endless(), s.env
			args := []string{"up", file, "--out", out, "--strict"}
			if source == "file" {
				args = append(args, s.keyFlag())
			} else {
				s.env = append(env, "STORMPROOF_KEY="+sharedKey)
			}
			up := s.worker(args...)
			s.env = env
			s.awaitTuples("w1", "w2")
			s.byHand(file, "keyless", "--join", s.awaitEvent("w2", "started").Gossip).refuses("has a key, and this one has none")
			commandLine, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", up.child("w1").Pid))
			s.must(err)
			up.ctrlC()
			up.exits(0).says("PASS")
			s.wantKeyKept(string(commandLine), up.stderr.String(), up.stdout.String())
		})
	}
}

func TestOnlyTheSameKeyGetsIn(t *testing.T) {
	s := newSandbox(t)
	file := s.endless()
	a := s.byHand(file, "a", "--min-workers=3", s.keyFlag())
	b := s.byHand(file, "b", "--join", a.address(), "--key-file", s.write("notepad.txt", "\ufeff"+sharedKey+"\r\n"))
	env := s.env
	s.env = append(env, "STORMPROOF_KEY="+sharedKey)
	c := s.byHand(file, "c", "--join", a.address())
	s.env = env
	s.awaitTuples("a", "b", "c")

	s.byHand(file, "wrong", "--join", a.address(), "--key-file", s.write("other.key", otherKey)).refuses("has another key")
	s.byHand(file, "keyless", "--join", a.address()).refuses("has a key, and this one has none")
	s.awaitTuples("a", "b", "c")
	for _, worker := range []*process{a, b, c} {
		worker.ctrlC()
		worker.exits(0)
	}
	s.wantKeyKept(a.stderr.String(), b.stderr.String(), c.stderr.String())
	run := s.proved()
	s.wantStates(run, "a whole left", "b whole left", "c whole drained")
	s.wantEveryValue(run.Totals.Messages)
}

func TestKeyDoesNotJoinAKeylessRun(t *testing.T) {
	s := newSandbox(t)
	a := s.byHand(subscription, "a", "--min-workers=2")
	s.byHand(subscription, "keyed", "--join", a.address(), s.keyFlag()).refuses("this worker has a key, and the one there has none")
	s.byHand(subscription, "b", "--join", a.address()).exits(0)
	a.exits(0)
	s.wantStates(s.proved("--strict"), "a whole finished", "b whole finished")
}

func TestBadKeyStartsNothing(t *testing.T) {
	s := newSandbox(t)
	short := s.write("short.key", "secret\n")
	s.keepsFiles()
	s.env = append(s.env, "STORMPROOF_KEY=")
	for _, command := range []string{"up", "run"} {
		s.worker(command, subscription, "--key-file", short).refuses("short.key", "at least 16", "openssl rand")
		s.worker(command, subscription, "--key-file", "absent.key").refuses("absent.key", "no such file")
		s.worker(command, subscription).refuses("STORMPROOF_KEY", "at least 16")
	}
}
