package multilang

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// A headline is the first line of an exception in Java, JavaScript, Go and their like.
	headline = regexp.MustCompile(`^(?:Exception in thread ".*?" |Uncaught )?((?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?|panic)(?:: .*)?)$`)
	// frameLine begins their stack traces, which follow the message.
	frameLine = regexp.MustCompile(`^(\s+at |goroutine \d+ )`)
)

// exceptionIn returns the type and whole message of the last exception in a
// child's words, without its stack trace, or "" if they show none.
func exceptionIn(words string) string {
	lines := strings.Split(strings.ReplaceAll(words, "\r\n", "\n"), "\n")
	for i, line := range slices.Backward(lines) {
		// In Python the message follows the frames, which are indented.
		if strings.HasSuffix(line, "Traceback (most recent call last):") {
			rest := lines[i+1:]
			for len(rest) > 0 && strings.HasPrefix(rest[0], " ") {
				rest = rest[1:]
			}
			return strings.TrimSpace(strings.Join(rest, "\n"))
		}
	}
	// Going back, a message may hold lines that look like headlines, and frames end it.
	exception, end := "", len(lines)
	for i, line := range slices.Backward(lines) {
		if match := headline.FindStringSubmatch(line); match != nil {
			exception = strings.Join(slices.Concat(match[1:], lines[i+1:end]), "\n")
		} else if frameLine.MatchString(line) {
			if exception != "" {
				break
			}
			end = i
		}
	}
	return strings.TrimSpace(exception)
}
