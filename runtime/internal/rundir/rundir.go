// Package rundir knows the folder that a run writes.
package rundir

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormproof/stormproof/tracing"
)

// Dir is a run's folder. Any number of the run's processes may share it. Journals
// and logs can hold tuples' values, so all that is made in it is its owner's alone.
type Dir string

// Default is the folder of a run for which the user named none.
func Default(run string) Dir { return Dir(filepath.Join("runs", run)) }

// Traces is the folder of the journals.
func (d Dir) Traces() string { return filepath.Join(string(d), "traces") }

// Journal is where a process records its spans. Rotated files lie beside it.
func (d Dir) Journal(process string) string { return filepath.Join(d.Traces(), process+".otlp") }

// journalName matches the files of a journal, and captures a [NewProcess] id.
var journalName = regexp.MustCompile(`^(.+-[0-9a-f]{8})(-[0-9T.-]{23}-size)?\.otlp$`)

// Processes returns those that have a journal in the folder, and so a start span.
func (d Dir) Processes() (processes []string) {
	entries, _ := os.ReadDir(d.Traces()) // whoever cannot read it cannot record either
	for _, entry := range entries {
		if match := journalName.FindStringSubmatch(entry.Name()); match != nil {
			processes = append(processes, match[1])
		}
	}
	slices.Sort(processes)
	return slices.Compact(processes)
}

// OwnSpans is where a process keeps the spans that its tasks start, if they do.
func (d Dir) OwnSpans(process string) string { return filepath.Join(d.Traces(), process+".own.otlp") }

// LockSuffix ends the name of a [Dir.Lock].
const LockSuffix = ".lock"

// Lock is the file, beside its journal, that shows that a process is alive.
func (d Dir) Lock(process string) string { return filepath.Join(d.Traces(), process+LockSuffix) }

// Log is where all processes of one worker name log.
func (d Dir) Log(worker string) string { return filepath.Join(string(d), "logs", worker+".log") }

// ChildLog is where a task's child processes log, on whichever worker.
func (d Dir) ChildLog(task int) string { return d.Log("task-" + strconv.Itoa(task) + ".child") }

// State is the folder of checkpoints and keyed state.
func (d Dir) State() string { return filepath.Join(string(d), "state") }

// Checkpoint is where a durable spout's task notes its progress.
func (d Dir) Checkpoint(task int) string {
	return filepath.Join(d.State(), "task-"+strconv.Itoa(task)+".checkpoint")
}

// Report is the page that a launcher writes with its verdict.
func (d Dir) Report() string { return filepath.Join(string(d), "report.html") }

// SaveReport writes that page.
func (d Dir) SaveReport(write func(io.Writer) error) error {
	var page bytes.Buffer
	err := write(&page)
	if err == nil {
		err = os.WriteFile(d.Report(), page.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func (d Dir) marker() string { return filepath.Join(string(d), "run-id") }

// Run returns the id of the folder's run, or else its path.
func (d Dir) Run() string {
	id, _ := os.ReadFile(d.marker())
	return cmp.Or(strings.TrimSpace(string(id)), string(d))
}

func (d Dir) endMarker(how tracing.StopReason) string { return filepath.Join(string(d), string(how)) }

// MarkEnded tells workers that are out of touch, or come later, how the run ended.
func (d Dir) MarkEnded(how tracing.StopReason) {
	_ = os.WriteFile(d.endMarker(how), nil, 0o600) // the journals say it too
}

// Ended reports whether a worker has marked the run as ended in this way.
func (d Dir) Ended(how tracing.StopReason) bool {
	_, err := os.Stat(d.endMarker(how))
	return err == nil
}

func (d Dir) subfolders() []string {
	return []string{d.Traces(), filepath.Join(string(d), "logs"), d.State()}
}

// ClaimNew is Claim for a folder that must hold nothing of any run.
func (d Dir) ClaimNew(run string) error {
	for _, folder := range d.subfolders() {
		if entries, _ := os.ReadDir(folder); len(entries) > 0 {
			return fmt.Errorf("%s already holds a run; choose another folder with --out", d)
		}
	}
	if _, err := os.Lstat(d.Report()); err == nil {
		return fmt.Errorf("%s already holds a report.html; choose another folder with --out", d)
	}
	return d.Claim(run)
}

// Claim makes the folder, and refuses it if it belongs to another run, whose
// checkpoints and logs would be taken for this one's.
func (d Dir) Claim(run string) error {
	owner, err := d.mark(run)
	if err == nil && owner != run {
		return fmt.Errorf("%s already holds a run, %q; choose another folder with --out", d, owner)
	}
	for _, folder := range d.subfolders() {
		if err == nil {
			err = os.MkdirAll(folder, 0o700)
		}
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write the run to %s: %w", d, err)
	}
	return nil
}

// mark names the folder's run, unless it has one, and returns the one it has.
func (d Dir) mark(run string) (string, error) {
	// Folders above it, such as runs, may serve other users too.
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(string(d))), 0o777); err != nil {
		return "", err
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(d.marker(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.WriteString(run + "\n")
		return run, errors.Join(err, file.Close())
	}
	if !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	// Another worker may be between creating the marker and writing it.
	for deadline := time.Now().Add(time.Second); ; time.Sleep(time.Millisecond) {
		owner, err := os.ReadFile(d.marker())
		if err != nil || len(owner) > 0 || time.Now().After(deadline) {
			return strings.TrimSpace(string(owner)), err
		}
	}
}

var (
	safeName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}$`)
	unsafe   = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// CheckName refuses a worker's or a run's name that cannot name a file.
func CheckName(what, name string) error {
	if !safeName.MatchString(name) {
		return fmt.Errorf("%s %q must be 1 to 80 letters, digits, '_', '.' or '-', and not start with the last two", what, name)
	}
	return nil
}

// NewRun returns an id for a new run of a topology.
func NewRun(topology string) string {
	return fmt.Sprintf("%s-%s-%s", cmp.Or(Slug(topology), "run"), time.Now().Format("20060102-150405"), randomHex(2))
}

// Slug returns what of a name is fit for a file's, which may be nothing.
func Slug(name string) string {
	return fmt.Sprintf("%.40s", strings.Trim(unsafe.ReplaceAllString(name, "-"), "-"))
}

// NewProcess returns an id for a new process of a worker.
func NewProcess(worker string) string { return worker + "-" + randomHex(4) }

// WorkerOf undoes [NewProcess].
func WorkerOf(process string) string {
	if i := strings.LastIndexByte(process, '-'); i > 0 {
		return process[:i]
	}
	return process
}

func randomHex(size int) string {
	b := make([]byte, size)
	_, _ = rand.Read(b) // it never fails
	return hex.EncodeToString(b)
}
