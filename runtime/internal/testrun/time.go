package testrun

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/bubble"
)

// InTime calls play in virtual or in real time.
func InTime(t testing.TB, virtual bool, play func() error) error {
	if !virtual {
		return untilAbandoned(play)
	}
	test, ok := t.(*testing.T)
	if !ok {
		return errors.New("virtual time needs a *testing.T")
	}
	played := make(chan error, 1)
	if err := bubble.Run(test, func(*testing.T) { played <- untilAbandoned(play) }); err != nil {
		return fmt.Errorf("%w\nVirtual time passes only while all of a run waits on its own channels and timers. "+
			"Give the component a stand-in, or use real time: set RealTime for a search, or leave Virtual out", err)
	}
	select {
	case err := <-played:
		return err
	default:
		return errors.New("the run was left unfinished")
	}
}

type abandoned struct{ error }

// Abandon is t.Fatal for the goroutine that plays a run: [InTime] returns err.
func Abandon(err error) { panic(abandoned{err}) }

func untilAbandoned(play func() error) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case abandoned:
			err = problem.error
		default:
			panic(problem)
		}
	}()
	return play()
}
