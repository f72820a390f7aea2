package multilang

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sync"
	"time"
)

const (
	stderrKept = 64 << 10
	// staleAfter is the silence after which earlier output explains nothing more.
	staleAfter = 2 * time.Second
	// printingTime is how long a child gets to print the rest of an exception.
	printingTime = 200 * time.Millisecond
)

// threadDeath is how Python and Java begin to tell of an exception that ended a
// thread. Other stack traces may be of exceptions that the child has handled.
var threadDeath = regexp.MustCompile(`(?m)^` + threadWords)

// threadWords is looked for first, since the pattern is too slow for a flood.
const threadWords = "Exception in thread "

// stderr logs a child's standard error, and reads its exceptions.
type stderr struct {
	log        func(lines []byte)
	threadDied func(exception string)

	mu       sync.Mutex
	recent   []byte
	written  time.Time
	printing bool // a thread's death is yet to be read
}

func (s *stderr) Write(data []byte) (int, error) {
	s.log(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.written) > staleAfter {
		s.recent = nil
	} else if len(s.recent) > 2*stderrKept {
		s.recent = slices.Clone(s.recent[len(s.recent)-stderrKept:])
	}
	lineStart := bytes.LastIndexByte(s.recent, '\n') + 1
	s.recent, s.written = append(s.recent, data...), time.Now()
	if !s.printing && bytes.Contains(s.recent[lineStart:], []byte(threadWords)) && threadDeath.Match(s.recent[lineStart:]) {
		s.printing = true
		time.AfterFunc(printingTime, func() { s.readThreadDeaths(false) })
	}
	return len(data), nil
}

// readThreadDeaths passes them on. Unless it is the last chance, it waits for an
// exception that is only half printed.
func (s *stderr) readThreadDeaths(lastChance bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.printing {
		return
	}
	var exceptions []string
	words := string(s.recent)
	for _, at := range slices.Backward(threadDeath.FindAllStringIndex(words, -1)) {
		exception := printedException(words[at[0]:])
		if exception == "" && !lastChance && time.Since(s.written) < staleAfter/2 {
			time.AfterFunc(printingTime, func() { s.readThreadDeaths(false) })
			return
		}
		exceptions, words = append(exceptions, cmp.Or(exception, "an exception ended a thread of the child process")), words[:at[0]]
	}
	s.recent, s.printing = nil, false
	for _, exception := range slices.Backward(exceptions) {
		s.threadDied(exception)
	}
}

// lastException returns the exception that a child has just printed, if any.
func (s *stderr) lastException() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.written) >= staleAfter {
		return ""
	}
	return printedException(string(s.recent))
}
