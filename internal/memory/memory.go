// Package memory tunes the garbage collector for the commands.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// headStart counts as live heap but is never touched. Without it, a heap as small as
// that of one window would be collected after every few megabytes.
var headStart []byte

// KeepPeakLow collects often, unless GOGC says otherwise. The verifier's heap is
// large but has few pointers, so that costs little.
func KeepPeakLow() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// Memory that was used before would be cleared, and so touched.
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.NumGC == 0 && headStart == nil {
		headStart = make([]byte, 256<<20)
	}
	debug.SetGCPercent(10)
}
