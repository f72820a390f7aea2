package flat

import (
	"sync/atomic"
	"syscall"
)

// heapStep is how much the Go heap maps at a time, and a multiple of a huge page.
const heapStep = 4 << 20

// lastAdvised spares a system call for each chunk within one step.
var lastAdvised atomic.Uintptr

// preferHugePages is only advice. It saves most page faults, and most misses of the TLB.
func preferHugePages(address, size uintptr) {
	from, to := address&^(heapStep-1), (address+size+heapStep-1)&^(heapStep-1)
	if lastAdvised.Swap(to) != to || to-from > heapStep {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
	}
}
