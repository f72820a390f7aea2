package multilang

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// lacksStorm matches Python's and Node's exception for Storm's own module, which
// a topology's jar brings along and its source folder does not.
var lacksStorm = regexp.MustCompile(`No module named '?storm'?$|Cannot find module '(\./)?storm(\.js)?'$`)

// autopsy ends the process, and says why its messages ended in err. That goes into
// spans, so of all that the child said it holds only an exception's type and message.
func (c *child) autopsy(err error) error {
	var what string
	if wrong, breached := errors.AsType[breach](err); breached {
		if c.process.end(0); wrong.said != nil {
			c.log.Error().Str("text", clipped(string(wrong.said))).Msg("stdout")
		}
		what = "the child process " + err.Error()
	} else {
		c.process.end(lastWordsTime)
		what = c.death()
	}
	c.stderr.readThreadDeaths(true)
	exception := cmp.Or(c.complaint.close(), c.stderr.lastException())
	if strings.Contains(exception, "\n") {
		what = exception + "\nThen " + what
	} else if exception != "" {
		what = exception + "; then " + what
	}
	if logged := c.logFile.close(); lacksStorm.MatchString(exception) {
		what += "; storm.py and storm.js come in Storm's multilang-python and multilang-javascript jars: see docs/multilang.md"
	} else if logged && exception == "" {
		what += "; its own words are in logs/" + filepath.Base(c.logFile.path)
	}
	return errors.New(what)
}

func (c *child) death() string {
	if c.hung.Load() {
		unanswered, _ := c.owed()
		return fmt.Sprintf("%s went unanswered, so the child process was killed after %v of silence (%s)", unanswered, c.patience(), patienceKey)
	}
	what := fmt.Sprintf("the child process ended (%s)", c.process.cmd.ProcessState)
	if c.synced.Load() == 0 {
		what += fmt.Sprintf(" before its handshake was complete, in the folder %q", c.Folder)
	}
	return what
}
