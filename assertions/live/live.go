// Package live judges runs while they go on: from a folder as it grows, or from
// OTLP as it comes. docs/live.md describes it.
package live

import (
	"fmt"
	"time"

	"github.com/stormproof/stormproof/assertions"
)

// Config is what a [Follower] and a [Receiver] share. Its functions are called one at a
// time, and hold the verifier up meanwhile.
type Config struct {
	Options assertions.Options
	// FailFast ends the judging at the first violation.
	FailFast bool
	// Show, if set, gets each result so far, which is valid only during the call and may have no runs.
	Show func(*assertions.Result)
	// Tell, if set, gets a line for each violation as it is found, and for trouble with the
	// evidence. The line may hold any character.
	Tell func(line string)
	// Server, if set, serves the results.
	Server *Server

	_ struct{}
}

const (
	judgeEvery = 500 * time.Millisecond
	// restFactor keeps the results so far to a quarter of the time.
	restFactor = 3
)

// session is one watch, and those who hear of it.
type session struct {
	Config
	watch *assertions.Watch
	news  news
	// due is when the next result so far is.
	due time.Time
}

func newSession(c Config) (*session, error) {
	watch, err := assertions.NewWatch(c.Options)
	return &session{Config: c, watch: watch, news: news{}, due: time.Now()}, err
}

func (s *session) tell(format string, args ...any) {
	if s.Tell != nil {
		s.Tell(fmt.Sprintf(format, args...))
	}
}

// judge passes on the result so far, and reports whether that is where to stop.
func (s *session) judge(inspect func(*assertions.Result)) (failedFast bool) {
	began := time.Now()
	s.watch.SoFar(func(result *assertions.Result) {
		if failedFast = s.FailFast && result.Verdict == assertions.Fail; failedFast {
			return // the verdict will tell
		}
		for _, line := range s.news.in(result) {
			s.tell("%s", line)
		}
		s.Server.show(result, false)
		if s.Show != nil {
			s.Show(result)
		}
		inspect(result)
	})
	took := time.Since(began)
	s.due = began.Add(max(judgeEvery, (1+restFactor)*took))
	return failedFast
}

// conclude passes on the verdict.
func (s *session) conclude(result *assertions.Result, err error) (*assertions.Result, error) {
	if err == nil {
		s.Server.show(result, true)
	}
	return result, err
}
