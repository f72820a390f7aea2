package ship

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// CloseAll closes shippers side by side. It returns an error, under the shipper's
// name, for each that left spans behind.
func CloseAll(shippers map[string]*Shipper, patience time.Duration) []error {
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
	closing.Wait()
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}
