package rundir

import (
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/internal/console"
)

const (
	// mostReserved is a few seconds of the fastest run: enough for any drain.
	mostReserved Bytes = 1e9
	// fastestFill, in bytes a millisecond, spaces the looks at the disk.
	fastestFill = 2e6
)

// Bytes is a size on disk.
type Bytes int64

func (b Bytes) String() string {
	switch {
	case b < 1e6:
		return fmt.Sprintf("%d kB", b/1e3)
	case b < 1e9:
		return fmt.Sprintf("%.1f MB", float64(b)/1e6)
	}
	return fmt.Sprintf("%.2f GB", float64(b)/1e9)
}

// Size sums the files of the run.
func (d Dir) Size() (size Bytes) {
	for _, folder := range d.subfolders() {
		console.WalkFiles(folder, func(_ string, info fs.FileInfo) { size += Bytes(info.Size()) })
	}
	return size
}

// WatchRoom sends one warning when the folder's disk is nearly full, unless done is
// closed first. It keeps only half of what is free now, so that a small run still
// fits on a small or crowded disk.
func (d Dir) WatchRoom(done <-chan struct{}) <-chan string {
	warning := make(chan string, 1)
	free, _ := d.free() // 0 if the file system does not say, and then nothing is kept
	reserve := min(free/2, mostReserved)
	go func() {
		for free >= reserve {
			select {
			case <-done:
				return
			case <-time.After(time.Duration(min(max((free-reserve)/fastestFill, 10), 1000)) * time.Millisecond):
			}
			if now, err := d.free(); err == nil {
				free = now
			}
		}
		warning <- fmt.Sprintf("the disk of %s is nearly full, with %s left", d, free)
	}()
	return warning
}

func (d Dir) free() (Bytes, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(string(d), &disk)
	return Bytes(disk.Bavail) * Bytes(disk.Bsize), err
}
