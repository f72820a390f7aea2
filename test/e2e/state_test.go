package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime"
)

// wordCount writes the example, for a seeded text that lasts so many seconds, and returns its plain count.
func (s *sandbox) wordCount(seconds int, replacements ...string) (file string, totals map[string]int64) {
	const rate = 500
	random, totals := rand.New(rand.NewPCG(15, 0)), map[string]int64{}
	var text strings.Builder
	for range seconds * rate {
		for range 1 + random.IntN(6) {
			word := fmt.Sprint("w", random.IntN(40))
			totals[word]++
			text.WriteString(word + " ")
		}
		text.WriteString("\n")
	}
	s.write("wordcount.txt", text.String())
	source, err := os.ReadFile(filepath.Join(repository, "examples", "wordcount.yaml"))
	s.must(err)
	replacer := strings.NewReplacer(append(replacements, "wordcount.txt}", fmt.Sprintf("wordcount.txt, rate: %d}", rate))...)
	return s.write("wordcount.yaml", replacer.Replace(string(source))), totals
}

var loggedCount = regexp.MustCompile(`"values":\["(\w+)",(\d+)\]`)

// countsExactly holds the state, and the highest counts that the last bolt logged, against a plain count.
func (s *sandbox) countsExactly(file string, want map[string]int64, flags ...string) {
	s.Helper()
	s.worker(append([]string{"up", file, "--out", out}, flags...)...).exits(0).says("The run finished", "PASS", "applied-once")
	stored, err := runtime.ReadState[string, int64](s.path(out), "count", "counts")
	s.must(err)
	logged := map[string]int64{}
	logs, err := filepath.Glob(s.path(out + "/logs/*.log"))
	s.must(err)
	for _, log := range logs {
		text, err := os.ReadFile(log)
		s.must(err)
		for _, line := range loggedCount.FindAllStringSubmatch(string(text), -1) {
			count, _ := strconv.ParseInt(line[2], 10, 64)
			logged[line[1]] = max(logged[line[1]], count)
		}
	}
	if !maps.Equal(stored, want) || !maps.Equal(logged, want) {
		s.Errorf("the text has %v,\nthe state %v,\nand the log %v", want, stored, logged)
	}
}

func TestWordCountOutlivesAKillAndAPartition(t *testing.T) {
	s := newSandbox(t)
	file, totals := s.wordCount(2)
	s.countsExactly(file, totals, faultFlags("restart:count@200acks", "partition:w2@1s+2s")...)
	s.worker("state", out).exits(0).says(fmt.Sprintf(`"table":"counts","key":"w7","value":%d}`, totals["w7"]))
}

func TestStateInMemoryFailsWhatItGetsWrong(t *testing.T) {
	s := newSandbox(t)
	file, _ := s.wordCount(1, "    use: count\n", "    use: count\n    with: {state: memory}\n    stateful: true\n")
	s.worker("up", file).exits(0).says("state-kept", "applied-once")
	s.worker("up", file, "--fault=kill:count@200acks").exits(1).says("of the rule state-kept:")
	file, _ = s.wordCount(1, "    use: count\n", "    use: count\n    with: {state: memory, fail_every: 50}\n    stateful: true\n")
	s.worker("up", file).exits(1).says("of the rule applied-once:")
}

func TestKeyedStateNeedsOneFolder(t *testing.T) {
	s := newSandbox(t)
	file, _ := s.wordCount(1)
	founder := s.worker("run", file, "--out=one", "--name=first", "--min-workers=2").says("--join ")
	_, addr, _ := strings.Cut(founder.stderr.String(), "--join ")
	addr, _, _ = strings.Cut(addr, "\n")
	s.worker("run", file, "--out=other", "--join", addr).refuses("first does not write into other", "the same --out")
	s.worker("run", file, "--out=one", "--join", addr).exits(0)
	founder.exits(0)
}

func TestStateFromNeedsASourceThatKeepsItsPosition(t *testing.T) {
	s := newSandbox(t)
	file, _ := s.wordCount(1)
	s.worker("up", file, "--state-from=earlier", "--out", out).refuses("cannot go on from earlier", `the spout "text" begins anew`)
	if _, err := os.Stat(s.path(out)); err == nil {
		t.Error("it left a folder behind")
	}
}
