// Package memory tunes the garbage collector for the commands.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// headStart counts as live heap but is never touched. Without it, the first 64 MB
// would take as many collections as all the way from there to 1 GB.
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
		headStart = make([]byte, 64<<20)
	}
	debug.SetGCPercent(10)
}
