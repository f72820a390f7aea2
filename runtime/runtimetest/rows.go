package runtimetest

import (
	"fmt"
	"os"

	"github.com/stormproof/stormproof/internal/expect"
)

// refuseOldRows keeps one run's rows from standing in for those that the next one loses.
func (o Options) refuseOldRows() error {
	judging, err := o.judging()
	if err != nil || judging.Expect == nil {
		return err
	}
	for _, claim := range (*expect.List)(judging.Expect).Claims() {
		if info, err := os.Stat(claim.FoundInPath()); claim.FoundIn != "" && err == nil && info.Size() > 0 {
			return fmt.Errorf("%s has rows from before this run, which would hide a loss; remove it in the function that builds each run", claim.FoundIn)
		}
	}
	return nil
}
