package cli

import (
	"fmt"
	"math"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
)

const (
	// rateTime is about how far back a rate goes.
	rateTime = 2 * time.Second
	// usualLag is how far a proof may trail without a word.
	usualLag = 5 * time.Second
)

// board turns results so far into what the launcher shows.
type board struct {
	samples []sample
	tooBig  string
}

type sample struct {
	at   time.Time
	done map[string]int
}

func (b *board) view(result *assertions.Result, now time.Time) *supervisor.View {
	view := &supervisor.View{}
	if len(result.Runs) == 0 {
		return view
	}
	run := &result.Runs[0]
	view.Account = accountSoFar(run.Account)
	if broken := brokenIn(run); len(broken) > 0 {
		view.Notes = append(view.Notes, "broken so far: "+plain.List(broken))
	}
	if s := run.SoFar; s != nil {
		view.Paces = b.paces(s.Components, now)
		if lag := now.Sub(s.ProvedUntil); !s.ProvedUntil.IsZero() && lag > usualLag {
			view.Notes = append(view.Notes, fmt.Sprintf("verifying is %s behind", lag.Round(time.Second)))
		}
	}
	if b.tooBig != "" {
		view.Notes = append(view.Notes, b.tooBig)
	}
	return view
}

func (b *board) noteSize(size, keep rundir.Bytes, obstacle error) {
	if b.tooBig = ""; obstacle != nil && size > keep+keep/4 {
		b.tooBig = fmt.Sprintf("traces/ has %s, over --keep %s: %v", size, keep, obstacle)
	}
}

func (b *board) paces(components []assertions.Pace, now time.Time) (paces []supervisor.Pace) {
	for len(b.samples) > 1 && now.Sub(b.samples[1].at) >= rateTime {
		b.samples = b.samples[1:]
	}
	latest := sample{now, map[string]int{}}
	b.samples = append(b.samples, latest)
	for _, c := range components {
		latest.done[c.Component] = c.Done
		pace := supervisor.Pace{Component: c.Component, Pending: c.Pending, Failed: c.Failed, P99: c.P99}
		if since := b.samples[0]; now.After(since.at) {
			pace.PerSecond = int(math.Round(float64(c.Done-since.done[c.Component]) / now.Sub(since.at).Seconds()))
		}
		paces = append(paces, pace)
	}
	return paces
}

func accountSoFar(a assertions.Account) string {
	words := func(f assertions.Fates, done string) string {
		text := plain.Number(f.Done) + " " + done
		if f.Rejected > 0 {
			text += ", " + plain.Number(f.Rejected) + " rejected"
		}
		return fmt.Sprintf("%s, %s lost, %s open", text, plain.Number(f.Lost), plain.Number(f.Open))
	}
	tracked := assertions.Fates{Done: a.Done, Rejected: a.Rejected, Lost: a.Lost, Open: a.Open + a.Owed}
	switch none := (assertions.Fates{}); {
	case a.Untracked == none:
		return words(tracked, "done")
	case tracked == none:
		return words(a.Untracked, "untracked copies delivered")
	}
	return words(tracked, "done") + " and " + words(a.Untracked, "untracked copies delivered")
}

func brokenIn(run *assertions.Run) (broken []string) {
	for _, rule := range run.Rules {
		if rule.Violations > 0 {
			broken = append(broken, fmt.Sprintf("%s (%s)", rule.ID, plain.Number(rule.Violations)))
		}
	}
	for _, warning := range run.Warnings {
		if warning.Denied {
			broken = append(broken, fmt.Sprintf("%s (%s)", warning.ID, plain.Number(warning.Count)))
		}
	}
	return broken
}
