// Package memory tunes the garbage collector for the commands.
package memory

import (
	"os"
	"runtime/debug"
)

// KeepPeakLow collects often, unless GOGC says otherwise. The verifier's heap is
// large but has few pointers, so that costs little.
func KeepPeakLow() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(10)
	}
}
