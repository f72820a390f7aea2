package assertions

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/report"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/record"
)

// trimmed is a run's folder from which `worker up --keep` has deleted spans.
type trimmed struct {
	traces string
	// record is nil if there is an err.
	record *record.Record
	err    error
}

// withRecords completes the runs that were trimmed. One whose spans are all here needs no record.
func (r *Result) withRecords(paths []string, opts Options) (*Result, error) {
	folders := trimmedFolders(paths)
	if len(folders) == 0 {
		return r, nil
	}
	for _, dir := range folders {
		t := trimmed{traces: filepath.Join(dir, "traces")}
		t.record, t.err = record.Read(dir)
		found := false
		for i, run := range r.Runs {
			if !t.holds(run) {
				continue
			}
			if found = true; !run.Account.Complete && run.Record == nil {
				r.Runs[i] = t.complete(run, opts)
			}
		}
		if !found && opts.Run == "" {
			return nil, fmt.Errorf("%s is the folder of a run that --keep trimmed, but has none of its spans", dir)
		}
	}
	r.Verdict = Pass
	for _, run := range r.Runs {
		r.Verdict = report.Worse(r.Verdict, run.Verdict)
	}
	return r.total(), nil
}

// trimmedFolders finds those at or under the paths, and those whose traces a path is.
func trimmedFolders(paths []string) (folders []string) {
	consider := func(traces string) {
		for _, sign := range []string{filepath.Join(traces, "..", record.Name), filepath.Join(traces, record.KeptName)} {
			if info, err := os.Stat(sign); err == nil && info.Mode().IsRegular() {
				folders = append(folders, filepath.Dir(traces))
			}
		}
	}
	for _, path := range paths {
		root, err := filepath.Abs(path) // which gives "." its name
		if err != nil || path == "-" {
			continue
		}
		// The final separator enters a symbolic link. Reading the spans has reported any error.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(name string, _ fs.DirEntry, err error) error {
			if err == nil && filepath.Base(name) == "traces" {
				consider(filepath.Clean(name))
			}
			return nil
		})
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// holds goes by the journals' names too, since the record may be unreadable or another run's.
func (t trimmed) holds(run Run) bool {
	entries, _ := os.ReadDir(t.traces) // its spans were just read
	return t.record != nil && t.record.Run == run.ID || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		process := export.ProcessOf(entry.Name())
		return process != "" && slices.ContainsFunc(run.Processes, func(p Process) bool { return p.ID == process })
	})
}

func (t trimmed) complete(here Run, opts Options) Run {
	recorded, err := t.recordedRun(here)
	if err != nil {
		return report.Unvouched(here, Run{}, 0, err.Error())
	}
	then := Options{Strict: t.record.Strict, Allow: t.record.Allow, Deny: t.record.Deny, ExcuseFaults: true}
	why := rejudge(&recorded, then, opts)
	if !t.record.Ended {
		return report.Unvouched(here, recorded, 0, "was not finished: the run goes on, or worker up or its verifier was killed")
	}
	if why != "" {
		return report.Unvouched(here, recorded, t.record.Spans(), why)
	}
	return report.Vouched(here, recorded, t.record.Spans(), t.record.Until)
}

// recordedRun returns the record's judgement if that is of these spans. An error completes a sentence about the record.
func (t trimmed) recordedRun(here Run) (Run, error) {
	if t.err != nil {
		return Run{}, fmt.Errorf("(%s) %w", record.Name, t.err)
	}
	var result Result
	if err := json.Unmarshal(t.record.Result, &result); err != nil {
		return Run{}, fmt.Errorf("(%s) is damaged", record.Name)
	}
	if len(result.Runs) != 1 || result.Runs[0].ID != here.ID {
		return Run{}, fmt.Errorf("is that of another run, %s", t.record.Run)
	}
	recorded := result.Runs[0]
	if !t.record.Ended {
		return recorded, nil
	}
	if err := t.record.Files.Check(t.traces); err != nil {
		return Run{}, fmt.Errorf("does not match the folder: %w", err)
	}
	// Spans can come from other files too, or fail to be read from these.
	surplus := map[string]int{}
	for _, p := range here.Processes {
		surplus[p.ID] += p.Spans
	}
	for _, p := range recorded.Processes {
		surplus[p.ID] -= p.Spans - t.record.Deleted[p.ID]
	}
	for _, p := range slices.Concat(here.Processes, recorded.Processes) {
		if surplus[p.ID] != 0 && recorded.Account.Complete {
			return Run{}, fmt.Errorf("does not match the spans: those of %s are not the ones that were left", p.Name)
		}
	}
	return recorded, nil
}
