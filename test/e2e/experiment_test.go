package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestExperimentPage runs each console block of the page in a folder of its own.
func TestExperimentPage(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(repository, "docs", "experiment.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no console block")
	}
	replayEach(t, blocks)
}

func TestTheReadmesFirstCommandEndsWithTheAccount(t *testing.T) {
	s := newSandbox(t)
	page, err := os.ReadFile(filepath.Join(repository, "README.md"))
	s.must(err)
	shown := regexp.MustCompile("(?s)\ngo run ./cmd/worker ([^#]*)#.*?ends like this:\n\n```\n(.*?)```").FindStringSubmatch(string(page))
	if shown == nil {
		t.Fatal("the README shows no first command with its output")
	}
	s.must(os.Symlink(filepath.Join(repository, "examples"), s.path("examples")))
	printed := s.worker(strings.Fields(shown[1])...).exits(0).stdout.String()
	s.wantQuoted(printed, shown[2])
	if last := shown[2][strings.LastIndex(shown[2], "PASS"):]; !strings.HasSuffix(printed, last) || !strings.Contains(last, "0 lost") {
		t.Errorf("the output does not end with %q:\n%s", last, printed)
	}
}

func replayEach(t *testing.T, blocks [][]string) {
	for _, block := range blocks {
		t.Run(filepath.Base(regexp.MustCompile(`\S+\.yaml`).FindString(block[1])), func(t *testing.T) {
			s := newSandbox(t)
			s.must(os.Symlink(bin, s.path("bin")))
			s.must(os.Symlink(filepath.Join(repository, "examples"), s.path("examples")))
			s.replay(block[1])
		})
	}
}

// replay runs a transcript's commands. Each must exit 0, unless `echo $?` follows and shows another status.
func (s *sandbox) replay(transcript string) {
	steps := strings.Split("\n"+strings.TrimSpace(transcript), "\n$ ")[1:]
	for i := 0; i < len(steps); i++ {
		command, quoted, _ := strings.Cut(steps[i], "\n")
		status := 0
		if i+1 < len(steps) {
			if shown, ok := strings.CutPrefix(steps[i+1], "echo $?\n"); ok {
				var err error
				status, err = strconv.Atoi(shown)
				s.must(err)
				i++
			}
		}
		printed := s.start("sh", "-c", "exec 2>&1; "+command).exits(status).stdout.String()
		s.wantQuoted(printed, quoted)
	}
}

// wantQuoted finds the quoted lines among the printed ones, whole and in order. "…" stands for any text.
func (s *sandbox) wantQuoted(printed, quoted string) {
	for line := range strings.Lines(quoted) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*")
		found := regexp.MustCompile(`(?m)^ *` + strings.ReplaceAll(pattern, " ", " +") + `$`).FindStringIndex(printed)
		if found == nil {
			s.Fatalf("the page quotes %q, which is not in the rest of the output:\n%s", line, printed)
		}
		printed = printed[found[1]:]
	}
}
