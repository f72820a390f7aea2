package multilang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// A headline is the first line of an exception in Java, JavaScript, Go and their like.
	headline = regexp.MustCompile(`^(?:Exception in thread ".*?" |Uncaught )?((?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?|panic)(?:: .*)?)$`)
	// frameLine begins their stack traces, which follow the message.
	frameLine = regexp.MustCompile(`^(\s+at |goroutine \d+ )`)
	// groupLine is the headline of a Python exception group.
	groupLine = regexp.MustCompile(`^  \| (\S.*)`)
	// pystormLine goes on with the tuple's values.
	pystormLine = regexp.MustCompile(`^Python (\S+) raised.*`)
)

// reportedException returns what a span may hold of an error command.
func reportedException(words string) string {
	unknownForm := pystormLine.ReplaceAllString(firstLine(words), "$1")
	return clipped(cmp.Or(exceptionIn(words), unknownForm, "the child process reported an error"))
}

// printedException returns what a span may hold of standard error, where nothing
// shows at which line a message ends and other output begins.
func printedException(words string) string { return firstLine(exceptionIn(words)) }

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// exceptionIn returns the type and whole message of the last exception in a
// child's words, without its stack trace, or "" if they show none.
func exceptionIn(words string) string {
	lines := strings.Split(strings.ReplaceAll(words, "\r\n", "\n"), "\n")
	for i, line := range slices.Backward(lines) {
		// In Python the message follows the frames, which are indented.
		if strings.HasSuffix(line, "Traceback (most recent call last):") && !strings.HasPrefix(strings.TrimSpace(line), "|") {
			rest := lines[i+1:]
			for len(rest) > 0 && strings.HasPrefix(rest[0], " ") {
				if match := groupLine.FindStringSubmatch(rest[0]); match != nil {
					return match[1]
				}
				rest = rest[1:]
			}
			return strings.TrimSpace(strings.Join(rest, "\n"))
		}
	}
	// Going back, a message may hold lines that look like headlines, and frames end it.
	var exception []string
	end := 0
	for i, line := range slices.Backward(lines) {
		if match := headline.FindStringSubmatch(line); match != nil {
			lines[i] = match[1]
			exception = lines[i:max(i+1, end)]
		} else if isFrame := frameLine.MatchString(line); exception != nil && (isFrame || line == "") {
			break
		} else if isFrame {
			end = i
		}
	}
	return strings.TrimSpace(strings.Join(exception, "\n"))
}
