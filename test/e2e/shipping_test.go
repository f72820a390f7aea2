package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAilingReceiverStallsNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, mood := range map[string]int32{"down": hangsUp, "slow": holds, "restarting": losesAnswer} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			r := s.receiver(mood)
			file := s.variant("paced.yaml", "count: 100", "count: 100, rate: 200")
			up := s.worker("up", file, "--out", out, r.flag, "--fault=kill:w2@200ms")
			s.awaitEvent("w1", "stopped")
			r.recover()
			if strings.Contains(up.exits(0).says("The run finished").stderr.String(), "not shipped") {
				t.Error("spans were left over")
			}
			run := s.proved()
			s.wantStates(run, "w1 whole finished", "w2 lost")
			r.wantAll(run)
		})
	}
}

func TestSurvivorShipsAKilledWorkersTail(t *testing.T) {
	s := newSandbox(t)
	r := s.receiver(takes)
	a, b := s.pair(s.endless(), r.flag)
	lock := s.path(out + "/traces/" + s.awaitEvent("b", "started").Process + ".lock")
	s.await("a note of what b has shipped", func() bool { note, _ := os.ReadFile(lock); return len(note) > 0 })
	r.mood.Store(hangsUp)
	s.awaitTuples("b", "b")
	s.killAndWantItsTailShipped(a, b, r)
}

// killAndWantItsTailShipped kills b while the receiver is down, and wants a to ship what b could not.
func (s *sandbox) killAndWantItsTailShipped(a, b *process, r *receiver) {
	s.Helper()
	b.kill()
	s.awaitAssignment(1, "a")
	r.recover()
	a.drain(0)
	run := s.proved()
	s.wantCrash(run)
	r.wantAll(run)
}

func TestVerdictComesBeforeSlowShippingAndSurvivesCtrlC(t *testing.T) {
	t.Parallel()
	for verdict, c := range map[string]struct {
		flag   string
		status int
	}{"PASS": {"--strict", 0}, "FAIL": {"--bug=early-ack", 1}} {
		t.Run(verdict, func(t *testing.T) {
			s := newSandbox(t)
			s.env = append(s.env, "OTEL_EXPORTER_OTLP_TIMEOUT=600000", "PATH="+bin+":"+os.Getenv("PATH"))
			r := s.receiver(holds)
			up := s.worker("up", subscription, "--out", "my run's $folder", r.flag, c.flag)
			up.says("Sending spans to "+strings.TrimPrefix(r.flag, "--otlp="), verdict+": ", "Still sending to", "MB sent")
			up.ctrlC()
			up.exits(c.status).says("shipping was interrupted")
			if !strings.HasPrefix(lastLine(&up.stdout), verdict+": ") {
				t.Error("the verdict is not the last line of standard output")
			}
			r.recover()
			_, command, _ := strings.Cut(lastLine(&up.stderr), ": ")
			s.start("sh", "-c", command).exits(0)
			s.verify(s.write("received.otlp", r.taken.String())).exits(c.status)
		})
	}
}

func lastLine(o *output) string {
	text := strings.TrimSpace(o.String())
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func TestWorkerNamesTheEnvironmentsEndpointAndCtrlCEndsItsWait(t *testing.T) {
	s := newSandbox(t)
	address := strings.TrimPrefix(s.receiver(holds).flag, "--otlp=")
	s.env = append(s.env, "OTEL_EXPORTER_OTLP_TIMEOUT=600000", "OTEL_EXPORTER_OTLP_INSECURE=true",
		"OTEL_EXPORTER_OTLP_ENDPOINT="+strings.TrimPrefix(address, "http://"))
	w := s.worker("run", subscription, "--name=a", "--out", out).says("Sending spans to "+address+"/v1/traces, as OTEL_", "Still sending")
	w.ctrlC()
	if !strings.HasSuffix(lastLine(&w.exits(0).stderr), "verify push --otlp "+address+"/v1/traces "+out) {
		t.Error("it does not end with the command")
	}
	if strings.Contains(w.stderr.String(), "invalid URL") {
		t.Error("a bare host and port is called invalid")
	}
	s.awaitEvent("a", "shipping")
}

func TestOffSwitchStopsShippingAndKeepsTheVerdict(t *testing.T) {
	t.Parallel()
	for recorder, variable := range map[string]string{"journal": "OTEL_TRACES_EXPORTER=none", "sdk": "OTEL_SDK_DISABLED=true"} {
		t.Run(recorder, func(t *testing.T) {
			s := newSandbox(t)
			s.env = append(s.env, variable)
			r := s.receiver(takes)
			s.worker("up", subscription, "--out", out, "--recorder", recorder, r.flag).exits(0).says("Sending no spans", "PASS")
			if r.taken.String() != "" {
				t.Error("spans were sent")
			}
		})
	}
}
