// Package bubble runs code in virtual time, and says so if that cannot be done.
package bubble

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// Patience is how long, in real time, virtual time may stand still.
var Patience = 10 * time.Second

const (
	beat = 100 * time.Millisecond
	// windDown lets goroutines that are on their way out wait for their last timers.
	windDown = 3 * time.Second
)

// Run calls body under testing/synctest. If virtual time stops, it leaves body behind and returns why.
func Run(t *testing.T, body func(*testing.T)) error {
	var beats atomic.Int64
	var name atomic.Pointer[string]
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() {
			// Components that were killed get no Close, so their goroutines may wait for ever.
			if problem := recover(); problem != nil && !strings.Contains(fmt.Sprint(problem), "main bubble goroutine has exited") {
				panic(problem)
			}
		}()
		synctest.Test(t, func(t *testing.T) {
			name.Store(new(bubbleName.FindString(stacks(false))))
			done := make(chan struct{})
			defer close(done)
			go func() {
				for ticks := time.Tick(beat); ; beats.Add(1) {
					select {
					case <-ticks:
					case <-done:
						return
					}
				}
			}()
			body(t)
			time.Sleep(windDown)
		})
	}()
	// Counting looks, and not seconds, spares a process that was itself held up.
	const looks = 10
	for last, still := int64(-1), 0; still < looks; still++ {
		select {
		case <-ended:
			return nil
		case <-time.After(Patience / looks):
		}
		if now := beats.Load(); now != last {
			last, still = now, 0
		}
	}
	return whyStopped(*name.Load())
}

// Inside reports whether the caller runs in virtual time.
func Inside() bool { return bubbleName.MatchString(stacks(false)) }

var (
	bubbleName = regexp.MustCompile(`synctest bubble \d+`)
	state      = regexp.MustCompile(`^goroutine \d+ \[([^,\]]+)`)
	ownFrames  = regexp.MustCompile(`(?m)^(runtime|internal/|sync|syscall)[^\n]*\n\t[^\n]*\n?`)
)

func stacks(all bool) string {
	const most = 64 << 20
	for size := 4 << 10; ; size *= 4 {
		text := make([]byte, size)
		if n := runtime.Stack(text, all); n < size || !all || size >= most {
			return string(text[:n])
		}
	}
}

// whyStopped shows the goroutine that most likely holds time up: one that waits for the outside comes first.
func whyStopped(name string) error {
	causes := []struct{ state, words string }{
		{"IO wait", "waits for a real socket or pipe"},
		{"syscall", "is in a system call"},
		{"chan", "waits on a channel that was made outside the run"},
		{"select", "waits on a channel that was made outside the run"},
		{"sync", "waits for a mutex whose holder waits for time to pass (franz-go needs go test -tags synctests)"},
		{"", "never waits"},
	}
	goroutines := strings.Split(stacks(true), "\n\n")
	for _, cause := range causes {
		for _, stack := range goroutines {
			head, frames, _ := strings.Cut(stack, "\n")
			if found := state.FindStringSubmatch(head); found != nil && strings.HasPrefix(found[1], cause.state) &&
				bubbleName.FindString(head) == name && !strings.Contains(head, "(durable)") {
				return fmt.Errorf("virtual time has stood still for %s, as this goroutine %s:\n\n%s", Patience, cause.words, ownFrames.ReplaceAllString(frames, ""))
			}
		}
	}
	return fmt.Errorf("virtual time has stood still for %s", Patience)
}
