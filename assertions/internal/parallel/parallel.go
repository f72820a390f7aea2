// Package parallel spreads independent work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work once for each number below n, beginning them in order, and waits for all.
func For(n int, work func(int)) {
	var taken atomic.Int64
	take := func() {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			work(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(take)
	}
	take()
	helpers.Wait()
}

// Do runs the tasks, and waits for all.
func Do(tasks ...func()) { For(len(tasks), func(i int) { tasks[i]() }) }

const rangeSize = 1 << 14

// Ranges shares out the positions below n.
func Ranges(n int32, work func(from, to int32)) {
	For((int(n)+rangeSize-1)/rangeSize, func(i int) {
		work(int32(i*rangeSize), int32(min(int(n), (i+1)*rangeSize)))
	})
}
