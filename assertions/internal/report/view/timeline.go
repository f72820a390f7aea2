package view

import (
	"fmt"
	"regexp"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/printable"
)

const (
	// slots is the number of equal parts in which a run's activity is counted.
	slots        = 100
	lanesOnPage  = 100
	eventsOnPage = 500
)

// timeline is what each process did when. Times count from the run's first span.
type timeline struct {
	Length micros  `json:"length"`
	Lanes  []*lane `json:"lanes"`
	Events []event `json:"events"`
	// Acked and NotAcked count the roots that settled in each slot.
	Acked         [slots]int `json:"acked"`
	NotAcked      [slots]int `json:"not_acked"`
	LanesLeftOut  int        `json:"lanes_left_out"`
	EventsLeftOut int        `json:"events_left_out"`
}

// lane is the life of a process.
type lane struct {
	Process string `json:"process"`
	From    micros `json:"from"`
	To      micros `json:"to"`
	// Work counts the spans of tuples, or of a consumer's records, in each slot.
	Work [slots]int `json:"work"`
}

// event is an assignment, a consumer's resume, a task's error or an injected fault.
type event struct {
	Kind string `json:"kind"`
	At   micros `json:"at"`
	Text string `json:"text"`
	// Process recorded it. A fault strikes Worker instead, for Length.
	Process string `json:"process"`
	Worker  string `json:"worker,omitempty"`
	Length  micros `json:"length,omitempty"`
}

// newTimeline returns nil if no span has a time.
func newTimeline(f *forest, past *Past) *timeline {
	first, last := past.timeRange(f.Graph)
	if first > last {
		return nil
	}
	t := &timeline{Length: micros((last - first) / 1000), Events: []event{}}
	slotLength := (last-first)/slots + 1
	for _, p := range f.Processes {
		var own *lane
		add := func(end int64, some activity) {
			at, slot := micros((end-first)/1000), (end-first)/slotLength
			if own == nil {
				own = t.addLane(p, at)
			}
			own.From, own.To = min(own.From, at), max(own.To, at)
			own.Work[slot] += some.work
			t.Acked[slot] += some.acked
			t.NotAcked[slot] += some.notAcked
		}
		for _, b := range past.bins[p] {
			add(b.first, b.activity)
			add(b.last, activity{})
		}
		for i := p.First(); i < p.End(); i++ {
			if f.End(i) != evidence.NoTime {
				add(f.End(i), f.activityOf(f.Shape(i)))
			}
		}
	}
	// The rarer kinds go first, so that the cap falls on the commoner.
	ops := []evidence.Op{evidence.Fault, evidence.Assign, evidence.Error}
	if f.IsConsumer() {
		ops = append(ops, evidence.Resume)
	}
	for _, op := range ops {
		for i := range f.Each(op) {
			if end := f.End(i); end == evidence.NoTime || len(t.Events) == eventsOnPage {
				t.EventsLeftOut++
			} else {
				t.Events = append(t.Events, f.event(i, micros((end-first)/1000)))
			}
		}
	}
	return t
}

func (t *timeline) addLane(p *evidence.Process, at micros) *lane {
	added := &lane{Process: p.ID, From: at, To: at}
	if len(t.Lanes) < lanesOnPage {
		t.Lanes = append(t.Lanes, added)
	} else {
		t.LanesLeftOut++
	}
	return added
}

func (f *forest) event(span int32, at micros) event {
	shape := f.Shape(span)
	e := event{Kind: shape.Name, At: at, Process: shape.Process.ID}
	switch shape.Op {
	case evidence.Fault:
		e.Text = f.reason(span)
		e.Worker, e.Length = parseFault(e.Text)
	case evidence.Error:
		e.Text = fmt.Sprintf("error in %s: %s", f.taskName(shape.Task), f.reason(span))
	case evidence.Resume:
		verb := map[evidence.Word]string{evidence.Stored: "resumes at", evidence.Chosen: "jumps to"}[shape.Word]
		e.Text = fmt.Sprintf("%s offset %d of %s", verb, f.Offset(span), printable.Clip(shape.Partition, valuesLimit))
	default:
		var names []string
		for _, task := range f.AssignmentAt(span).Tasks(shape.Process) {
			names = append(names, f.taskName(task))
		}
		if e.Text = "is assigned no task"; len(names) > 0 {
			e.Text = printable.Clip("is assigned "+plain.List(names), valuesLimit)
		}
	}
	return e
}

var faultSpec = regexp.MustCompile(`^\w+(?::([^@]+))?(?:@[^+]*)?(?:\+(.+))?$`)

// parseFault reads a spec such as pause:w2@1s+3s. Any other text has no worker and no length.
func parseFault(spec string) (worker string, length micros) {
	parts := faultSpec.FindStringSubmatch(spec)
	if parts == nil {
		return "", 0
	}
	lasts, _ := time.ParseDuration(parts[2]) // 0 for a fault of an instant
	return parts[1], micros(max(0, lasts.Microseconds()))
}
