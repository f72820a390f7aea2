package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	compress = "--compress=zstd"
	rotate   = "--rotate=8KB"
)

// rotatedFiles lists those of a process, or of all processes of a worker.
func (s *sandbox) rotatedFiles(process string) []string {
	files, _ := filepath.Glob(s.path(out + "/traces/" + process + "-*-size.otlp"))
	return files
}

func (s *sandbox) awaitRotations(process string, more int) {
	s.Helper()
	want := len(s.rotatedFiles(process)) + more
	s.await("rotations of "+process, func() bool { return len(s.rotatedFiles(process)) >= want })
}

func TestUpShipsAndReapsRotatedJournals(t *testing.T) {
	s := newSandbox(t)
	r := s.receiver(takes)
	up := s.worker("up", s.endless(), "--out", out, compress, rotate, r.flag)
	s.awaitRotations("w2", 3)
	s.verify(out).exits(3)
	s.must(up.child("w2").Kill())
	s.awaitAssignment(1, "w1")
	s.awaitRotations("w1", 2)
	up.drain(0).says("Worker w2 died", "PASS", "report.html")
	run := s.proved()
	s.wantStates(run, "w1 whole drained", "w2 lost")
	r.wantAll(run)
}

func TestRestartedWorkerCompressesAndRotatesToo(t *testing.T) {
	s := newSandbox(t)
	up := s.worker("up", s.endless(), "--out", out, compress, rotate, "--fault=restart:w2@100ms")
	s.await("a second start of w2", func() bool { return len(s.events("w2", "started")) == 2 })
	s.awaitRotations(s.events("w2", "started")[1].Process, 1)
	up.drain(0).says("PASS")
	for path, content := range s.contents() {
		if strings.HasSuffix(path, ".otlp") && len(content) >= 8 && content[4:8] != "\x28\xb5\x2f\xfd" {
			t.Errorf("%s is not compressed", path)
		}
	}
}

func TestSurvivorShipsAKilledWorkersRotatedFiles(t *testing.T) {
	s := newSandbox(t)
	r := s.receiver(takes)
	a, b := s.pair(s.endless(), compress, rotate, r.flag)
	lock := s.path(out + "/traces/" + s.awaitEvent("b", "started").Process + ".lock")
	s.await("a note that b has shipped a whole file", func() bool {
		note, _ := os.ReadFile(lock)
		return len(note) > 0 && !strings.Contains(string(note), "after 0\n")
	})
	r.mood.Store(hangsUp)
	s.awaitRotations("b", 3)
	s.killAndWantItsTailShipped(a, b, r)
}

func TestRotatedFolderIsPushedAndConvertedAndAMissingFileIsAGap(t *testing.T) {
	t.Parallel()
	for _, recorder := range []string{"journal", "sdk"} {
		t.Run(recorder, func(t *testing.T) {
			s := newSandbox(t)
			up := s.worker("up", s.endless(), "--out", out, compress, rotate, "--recorder", recorder)
			s.awaitRotations("w1", 2)
			up.drain(0)
			r := s.receiver(takes)
			s.verify("push", r.flag, out).exits(0)
			r.wantAll(s.proved())
			s.verify(s.write("converted.jsonl", s.verify("convert", out).exits(0).stdout.String())).exits(0)

			files := s.rotatedFiles("w1")
			for _, missing := range files[:2] {
				s.must(os.Rename(missing, s.path("aside")))
				s.verify(out).exits(3).says("INCONCLUSIVE")
				s.must(os.Rename(s.path("aside"), missing))
			}
		})
	}
}

func TestWrongStorageFlagsAreRefused(t *testing.T) {
	s := newSandbox(t)
	for flags, want := range map[string]string{
		"--compress=gzip":                 `--compress: unknown compression "gzip"`,
		"--compress=":                     "must not be empty",
		"--rotate=100":                    "a whole number and a unit",
		"--rotate=1.5GB":                  "a whole number and a unit",
		"--rotate=-1MB":                   "a whole number and a unit",
		"--rotate=MB":                     "a whole number and a unit",
		"--rotate=0MB":                    "above 0",
		"--rotate=99999999999GB":          "too large",
		"--rotate=1MB --recorder=none":    "leaves no journal",
		"--compress=zstd --recorder=none": "leaves no journal",
	} {
		for _, command := range []string{"up", "run"} {
			s.worker(append([]string{command, subscription}, strings.Fields(flags)...)...).refuses(want)
		}
	}
}
