package memory

import "os"

// ballast counts as live heap but is never touched, so it takes no memory itself.
var ballast []byte

// CollectSeldom is for a worker, whose live heap is so small that it would be
// collected hundreds of times a second. It does nothing if GOGC is set.
func CollectSeldom() {
	if os.Getenv("GOGC") == "" && ballast == nil {
		ballast = make([]byte, 3<<20)
	}
}
