package layout

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stormproof/stormproof/internal/suggest"
)

// MaxTasks bounds a topology, since every worker keeps a slot for every task.
const MaxTasks = 10_000

// Every worker's start span holds all the names, and messages quote them.
const (
	longestName = 1024
	mostFields  = 1000
	// mostNameBytes counts each stream's fields, which a file can pass down a chain without repeating them.
	mostNameBytes = 4 << 20
)

// Build checks a topology. Its error is an [*Error].
func Build(settings Settings, specs []Spec) (*Layout, error) {
	if settings.OnError == "" {
		settings.OnError = FailTuple
	}
	if err := settings.check(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(specs, func(s Spec) bool { return s.Spout }) {
		return nil, place{"spouts"}.errorf("a topology needs at least one spout")
	}
	l := &Layout{Settings: settings, byTask: []*Component{nil}}
	byName := func(a, b Spec) int { return strings.Compare(a.Name, b.Name) }
	for _, spec := range slices.SortedStableFunc(slices.Values(specs), byName) {
		if err := l.addComponent(spec); err != nil {
			return nil, err
		}
	}
	for _, c := range l.Components {
		if err := l.subscribe(c); err != nil {
			return nil, err
		}
	}
	for _, c := range l.Components {
		if c.DeadLetters != nil && len(c.DeadLetters.DirectTasks) > 0 {
			return nil, c.place().in("dead_letter").errorf("stream %q has a direct subscriber, and a dead letter names no task", c.DeadLetter)
		}
	}
	l.markCycles()
	l.markWaysToState()
	return l, nil
}

func (s Settings) check() error {
	if err := checkName(place{"name"}, s.Name); err != nil {
		return err
	}
	if s.Timeout != 0 && s.Timeout < time.Millisecond {
		return place{"timeout"}.errorf("must be 0 for none, or at least 1ms, not %q", s.Timeout)
	}
	for _, number := range []struct {
		key   string
		value int
	}{{"max_pending", s.MaxPending}, {"max_attempts", s.MaxAttempts}, {"quorum", s.Quorum}} {
		if number.value < 0 {
			return place{number.key}.errorf("must be 0 or more, not %d", number.value)
		}
	}
	if modes := []string{FailTuple, RestartTask, StopRun}; !slices.Contains(modes, s.OnError) {
		return place{"on_error"}.unknown("mode", s.OnError, modes)
	}
	return nil
}

func (l *Layout) addComponent(spec Spec) error {
	c := &Component{Spec: spec}
	at := c.place()
	if err := checkName(at, c.Name); err != nil {
		return err
	}
	switch {
	case len(l.Components) > 0 && l.Components[len(l.Components)-1].Name == c.Name:
		return at.errorf("repeated name %q: another component has it", c.Name)
	case c.Parallelism < 0:
		return at.in("parallelism").errorf("must be 1 or more, not %d", c.Parallelism)
	case max(c.Parallelism, 1) > MaxTasks-l.TaskCount():
		return at.in("parallelism").errorf("%d makes more than %d tasks in all", c.Parallelism, MaxTasks)
	case c.Tick < 0:
		return at.in("tick").errorf("must not be negative, but is %q", c.Tick)
	}
	for range max(c.Parallelism, 1) {
		c.Tasks = append(c.Tasks, len(l.byTask))
		l.byTask = append(l.byTask, c)
	}
	l.Components = append(l.Components, c)

	if c.Fields != nil {
		if err := l.addStream(at.in("fields"), c, DefaultStream, c.Fields); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Streams)) {
		if err := l.addStream(at.in("streams", name), c, name, c.Streams[name]); err != nil {
			return err
		}
	}
	if c.DeadLetter != "" {
		return l.addDeadLetters(at.in("dead_letter"), c)
	}
	return nil
}

// addDeadLetters declares the stream, unless it is, with the fields that every message has.
func (l *Layout) addDeadLetters(at place, c *Component) error {
	others := slices.DeleteFunc(slices.Clone(c.Outputs), func(s *Stream) bool { return s.Name == c.DeadLetter })
	if len(others) == 0 {
		return at.errorf("dead letters need a stream of their own, beside the one on which %q emits its messages", c.Name)
	}
	if c.Output(c.DeadLetter) == nil {
		if err := l.addStream(at, c, c.DeadLetter, others[0].Fields); err != nil {
			return err
		}
	}
	c.DeadLetters = c.Output(c.DeadLetter)
	for _, other := range others {
		if len(other.Fields) != len(c.DeadLetters.Fields) {
			return at.errorf("a dead letter keeps its values, but stream %q has the fields %q, and %q has %q", other.Name, other.Fields, c.DeadLetter, c.DeadLetters.Fields)
		}
	}
	return nil
}

func (l *Layout) addStream(at place, from *Component, name string, fields []string) error {
	if err := checkName(at, name); err != nil {
		return err
	}
	if name == DefaultStream && from.Output(name) != nil {
		return at.errorf("repeated stream %q: fields already declares it", name)
	}
	if len(fields) > mostFields {
		return at.errorf("a stream has at most %d fields, not %d", mostFields, len(fields))
	}
	seen := map[string]bool{}
	for i, field := range fields {
		if err := checkName(at.item(i), field); err != nil {
			return err
		}
		if seen[field] {
			return at.item(i).errorf("repeated field %q", field)
		}
		if seen[field], l.nameBytes = true, l.nameBytes+len(field); l.nameBytes > mostNameBytes {
			return at.errorf("the fields of all streams together are over the limit of %d MiB", mostNameBytes>>20)
		}
	}
	stream := &Stream{Index: len(l.Streams), Name: name, From: from, Fields: slices.Clone(fields)}
	l.Streams = append(l.Streams, stream)
	from.Outputs = append(from.Outputs, stream)
	return nil
}

func checkName(at place, name string) error {
	switch {
	case name == "":
		return at.errorf("a name must not be empty")
	case len(name) > longestName:
		return at.errorf("the name %.40q… has %d bytes; the limit is %d", name, len(name), longestName)
	case !utf8.ValidString(name):
		return at.errorf("the name %q is not UTF-8", name)
	}
	return nil
}

// place is an [Error.Path].
type place []string

func (c *Component) place() place {
	if c.Spout {
		return place{"spouts", c.Name}
	}
	return place{"bolts", c.Name}
}

func (p place) in(keys ...string) place { return slices.Concat(p, keys) }
func (p place) item(i int) place        { return p.in(strconv.Itoa(i)) }

func (p place) errorf(format string, args ...any) error {
	return &Error{Path: p, Message: fmt.Sprintf(format, args...)}
}

func (p place) unknown(what, word string, known []string) error {
	return p.errorf("%s", suggest.Unknown(what, word, known))
}
