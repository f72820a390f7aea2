package plain

import "time"

// Duration writes a time to three digits at most, as in "1.25ms", or to the second from 100 s on.
func Duration(d time.Duration) string {
	unit := time.Nanosecond
	for unit < time.Second && d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
