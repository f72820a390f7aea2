package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// example builds one of the example programs, once, beside the commands.
func example(t *testing.T, name string) string {
	t.Helper()
	program := filepath.Join(bin, name)
	if _, err := os.Stat(program); err != nil {
		build := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./examples/"+name)
		build.Dir = repository
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("go build: %v\n%s", err, output)
		}
	}
	return program
}

func TestProgramWithItsOwnTopology(t *testing.T) {
	s := newSandbox(t)
	s.start(example(t, "join"), "up", "--strict", "--workers=3", "--out", out).exits(0).says("400 acked", "PASS")
}

func TestProgramWithItsOwnComponents(t *testing.T) {
	s := newSandbox(t)
	program, file := example(t, "wordcount-go"), filepath.Join(repository, "examples", "wordcount-go", "wordcount.yaml")
	s.start(program, "up", file, "--strict").exits(0).says("2 expectations")

	source, err := os.ReadFile(file)
	s.must(err)
	text := strings.Replace(string(source), "../wordcount.txt", filepath.Join(repository, "examples", "wordcount.txt"), 1)
	for _, c := range [][3]string{
		{"min_length", "min_lenght", `wrong.yaml:12: bolts.words.with: unknown option "min_lenght"; did you mean "min_length"?`},
		{"min_length: 3", "min_length: many", "wrong.yaml:12: bolts.words.with: cannot unmarshal !!str `many` into int"},
		{"use: tally", "use: taly", `unknown bolt "taly"; did you mean "tally"?`},
		{"use: tally", "use: tally\n    fields: [one]", `tally emits ["word" "count"] on this stream`},
		{"use: by-length", "use: by-lenght", `unknown custom grouping "by-lenght"; did you mean "by-length"?`},
		{", use: by-length", "", `needs "use", with one of "by-length"`},
	} {
		s.start(program, "up", s.write("wrong.yaml", strings.Replace(text, c[0], c[1], 1))).refuses(c[2])
	}
}

// TestGalleryPage runs each console block of the page, and wants one for each file.
func TestGalleryPage(t *testing.T) {
	t.Parallel()
	example(t, "gallery")
	page, err := os.ReadFile(filepath.Join(repository, "docs", "gallery.md"))
	files, _ := filepath.Glob(filepath.Join(repository, "examples", "gallery", "*.yaml")) // the pattern is valid
	blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(blocks) != len(files) {
		t.Fatalf("the page has %d blocks for %d files: %v", len(blocks), len(files), err)
	}
	replayEach(t, blocks)
}

// TestConsumerGalleryPage wants each consumer's twin to pass, too.
func TestConsumerGalleryPage(t *testing.T) {
	t.Parallel()
	example(t, "consumers")
	page, err := os.ReadFile(filepath.Join(repository, "docs", "consumer-gallery.md"))
	blocks := regexp.MustCompile("(?s)```console\n(\\$ bin/consumers ([a-z-]+) .*?)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(blocks) != 8 {
		t.Fatalf("the page has %d blocks: %v", len(blocks), err)
	}
	for _, block := range blocks {
		t.Run(block[2], func(t *testing.T) {
			s := newSandbox(t)
			s.must(os.Symlink(bin, s.path("bin")))
			s.replay(block[1])
			s.replay("$ bin/consumers --mended " + block[2] + " mended\n$ bin/verify --strict mended\nPASS: … 0 lost, 0 open. …")
			if printed := s.start("sh", "-c", "bin/verify --strict runs; true").exits(0).stdout.String(); strings.Count(printed, " 1. ") != 1 {
				t.Errorf("one mistake is not told as one finding:\n%s", printed)
			}
		})
	}
}
