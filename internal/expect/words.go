package expect

import (
	"fmt"
	"strings"

	"github.com/stormproof/stormproof/internal/plain"
)

var nouns = map[string]string{
	Acked: "acked roots", Failed: "failed roots", TimedOut: "roots that timed out", Abandoned: "abandoned roots",
	GivenUp: "messages given up", Pending: "roots pending at once in one spout task", Aborts: "workers that aborted",
	Rejected: "rejected messages", Owed: "owed messages",
	Repeats: "messages that a bolt handled more than once",
}

// String tells the claim in words.
func (c Claim) String() string {
	things := c.Thing
	if noun := nouns[c.Thing]; noun != "" {
		things = noun
	}
	things += c.Selection.String()
	switch c.Kind {
	case Every:
		return fmt.Sprintf("every %s reaches %s", things, c.Reaches)
	case Values:
		if c.FoundIn != "" {
			return c.storedWords()
		}
		return c.valuesOf(things)
	case Latency:
		measure := map[string]string{Acked: "from emit to ack", Acks: "from transfer to ack"}[c.Thing]
		return fmt.Sprintf("%s: %v%% take at most %v %s", things, c.Percentile, c.Within, measure)
	}
	var bounds []string
	if c.AtLeast != nil && c.AtMost != nil && *c.AtLeast == *c.AtMost {
		bounds = append(bounds, "exactly "+plain.Number(*c.AtLeast))
	} else {
		bounds = appendBound(appendBound(bounds, "at least ", c.AtLeast), "at most ", c.AtMost)
	}
	if c.Per != "" {
		things += ", per " + c.Per
	}
	return things + ": " + strings.Join(appendBound(bounds, "differing by at most ", c.Spread), " and ")
}

func appendBound(bounds []string, words string, bound *int) []string {
	if bound == nil {
		return bounds
	}
	return append(bounds, words+plain.Number(*bound))
}

func (c Claim) storedWords() string {
	text := fmt.Sprintf("the field %q of each acked message%s is in %s", c.Field, c.Selection, c.FoundIn)
	if c.Once {
		text += " once"
	}
	return text
}

func (c Claim) valuesOf(things string) string {
	var parts []string
	for _, part := range []struct {
		words string
		set   *Set
	}{{"exactly ", c.Exactly}, {"at least ", c.Include}, {"nothing but ", c.Only}} {
		if part.set != nil {
			parts = append(parts, part.words+part.set.String())
		}
	}
	what := "the values"
	if c.Field != "" {
		what = fmt.Sprintf("the field %q", c.Field)
	}
	return fmt.Sprintf("%s in %s: %s", what, things, strings.Join(parts, "; "))
}

// String continues a noun.
func (s Selection) String() (text string) {
	add := func(given bool, format string, value any) {
		if given {
			text += fmt.Sprintf(format, value)
		}
	}
	add(s.Component != "", " of %s", s.Component)
	add(s.Task != 0, " in task %d", s.Task)
	add(s.Worker != "", " on %s", s.Worker)
	add(s.From != "", " from %s", s.From)
	add(s.Stream != "", " on stream %q", s.Stream)
	add(s.Transport != "", " by %s", s.Transport)
	for _, match := range s.Where {
		text += fmt.Sprintf(" where %s is %s", match.Field, match.Value)
	}
	return text
}
