package reaper

import (
	"fmt"
	"io"

	"github.com/stormproof/stormproof/internal/alive"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Lock is a process's sign of life. It holds how much of its spans was shipped.
type Lock = alive.Lock

// TakeLock is called before the process's journal is opened.
func TakeLock(dir rundir.Dir, process string) (*Lock, error) { return alive.Take(dir.Lock(process)) }

// shippedNote may lack its last two lines, which then read as a journal's first file.
const shippedNote = "shipped %d\nown %d\nafter %d\nmark %d\n"

func noteShipped(l *Lock, s *Shipment) {
	at := s.journal.Position()
	note := fmt.Appendf(nil, shippedNote, at.Offset, s.own.Offset(), at.After, at.Mark)
	_, _ = l.File.WriteAt(note, 0) // at worst more is shipped twice
}

func readShipped(l *Lock) (o offsets) {
	_, _ = fmt.Fscanf(io.NewSectionReader(l.File, 0, 128), shippedNote, &o.journal.Offset, &o.own, &o.journal.After, &o.journal.Mark)
	o.journal.Offset, o.own = max(o.journal.Offset, 0), max(o.own, 0)
	return o
}
