// Package memory tunes the garbage collector for the commands.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// The first collection comes at firstPercent of 4 MB.
	firstPercent = 1600
	laterPercent = 10
)

// KeepPeakLow collects often, unless GOGC says otherwise. The verifier's heap is
// large but has few pointers, so that costs little. The first 64 MB are spared,
// since it would take as many collections to get there as from there to 1 GB.
func KeepPeakLow() {
	if os.Getenv("GOGC") != "" {
		return
	}
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.HeapAlloc > 4<<20 {
		debug.SetGCPercent(laterPercent)
		return
	}
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}
