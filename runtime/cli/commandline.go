package cli

import (
	"regexp"
	"strings"

	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// commandLine is the call of verify that gives the same verdict.
func (b brief) commandLine(dir rundir.Dir) string {
	line := "verify " + shellWord(string(dir)) + " --excuse-faults"
	if b.Strict {
		line += " --strict"
	}
	for _, id := range b.Allow {
		line += " --allow " + shellWord(id)
	}
	for _, id := range b.Deny {
		line += " --deny " + shellWord(id)
	}
	if b.OwnExpectations {
		line += " --expect " + shellWord(b.Topology.Path)
	}
	for _, file := range b.Expect {
		line += " --expect " + shellWord(file.Path)
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:@+,-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
