package ship

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// CloseAll closes the endpoint's shippers side by side, and tells how far they are
// while that takes long. It returns an error, under the shipper's name, for each
// that left spans behind.
func (e *Endpoint) CloseAll(shippers map[string]*Shipper, patience time.Duration) []error {
	names := slices.Sorted(maps.Keys(shippers))
	errs := make([]error, len(names))
	var closing sync.WaitGroup
	for i, name := range names {
		closing.Go(func() {
			if err := shippers[name].Close(patience); err != nil {
				errs[i] = fmt.Errorf("%s: %w", name, err)
			}
		})
	}
	total := sync.OnceValue(func() (size int64) {
		for _, s := range shippers {
			size += s.total()
		}
		return size
	})
	e.during(closing.Wait, func() (_ string, obstacle error) {
		var sent int64
		for _, name := range names {
			sent += shippers[name].answered.Load()
			if obstacle == nil {
				obstacle = shippers[name].sender.trouble()
			}
		}
		return fmt.Sprintf("%.1f of %.1f MB sent", float64(sent)/1e6, float64(total())/1e6), obstacle
	})
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) == 0 && e.Overdue() {
		e.say("Sent every span to " + e.String())
	}
	return errs
}

// Overdue reports whether the user has been told of a wait for the endpoint.
func (e *Endpoint) Overdue() bool { return e.overdue.Load() }

// Abandon stops all shipping to the endpoint. Closing then only counts what is left.
func (e *Endpoint) Abandon() { e.abandon() }
