package engine

import (
	"time"

	"github.com/stormproof/stormproof/runtime/internal/checkpoint"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/statefile"
)

// host is the worker as its core sees it.
type host struct{ *Worker }

func (w host) Calm(began, ended time.Duration) (calm, known bool) {
	weather := w.mesh.Weather(began, ended)
	return weather == link.Calm, weather != link.Unsure
}

func (w host) Confirmed() bool                         { return w.mesh.Confirmed() }
func (w host) AckMarkReached()                         { w.sendNews() }
func (w host) ChildLog(task int) string                { return w.dir.ChildLog(task) }
func (w host) OwnSpans(component string) core.OwnSpans { return w.ownSpans.Provider(component) }

func (w host) Agree(task int, name, proposal string) (string, error) {
	return w.dir.Agree(task, name, proposal)
}

func (w host) LoadCheckpoint(task int) (string, error)  { return w.checkpoint(task).Load() }
func (w host) SaveCheckpoint(task int, id string) error { return w.checkpoint(task).Save(id) }

func (w host) checkpoint(task int) checkpoint.File {
	return checkpoint.File{Path: w.dir.Checkpoint(task), Run: w.run, Component: w.layout.ComponentOf(task).Name, Task: task}
}

func (w host) Store(task int) keyed.Store {
	bolt := w.layout.ComponentOf(task)
	return &statefile.Owner{Folder: statefile.FolderOf(w.dir, bolt.Name, task-bolt.Tasks[0]), Rank: w.rank.Load}
}

func (w host) Marks(task int, partition string) core.Marks {
	return statefile.MarksOf(w.dir, w.layout.ComponentOf(task).Name, partition, w.config.StateAsIs)
}

func (w host) BeginReading() (func(), error) { return statefile.BeginReading(w.dir) }
