package engine

import (
	"slices"
	"time"
)

// To wake a goroutine costs more than to handle a tuple, and a link's writer makes
// two system calls for whatever it finds. So a task that is about to send more
// queues its copies and acks at once, but wakes their takers later.
const (
	// mostPutOff is how many emits and acks share one waking.
	mostPutOff = 128
	// longestPutOff bounds the delay if the task's code blocks instead.
	longestPutOff = 500 * time.Microsecond
	// mostOwed keeps the search of wakes.owed short.
	mostOwed = 16
	// streakGap is the longest time between two emits of a spout that is about to send more.
	streakGap = 25 * time.Microsecond
)

// wakes are those that a task owes. They are guarded by its slot's lock.
type wakes struct {
	slot   *slot
	owed   []chan<- struct{}
	putOff int
	timer  *time.Timer
}

func (w *wakes) owe(wake chan<- struct{}) {
	if len(w.owed) == mostOwed {
		w.pay()
	}
	if !slices.Contains(w.owed, wake) {
		w.owed = append(w.owed, wake)
	}
}

// payUnless ends an emit or an ack.
func (w *wakes) payUnless(moreToCome bool) {
	if !moreToCome || w.putOff == mostPutOff {
		w.pay()
	} else if len(w.owed) > 0 {
		if w.putOff++; w.putOff == 1 {
			w.startTimer()
		}
	}
}

func (w *wakes) startTimer() {
	if w.timer == nil {
		w.timer = time.AfterFunc(longestPutOff, w.lockAndPay)
	} else {
		w.timer.Reset(longestPutOff)
	}
}

func (w *wakes) lockAndPay() {
	w.slot.mu.Lock()
	defer w.slot.mu.Unlock()
	w.pay()
}

// pay comes before every wait of the task.
func (w *wakes) pay() {
	if w.putOff > 0 {
		w.putOff = 0
		w.timer.Stop()
	}
	for _, wake := range w.owed {
		nudge(wake)
	}
	w.owed = w.owed[:0]
}
