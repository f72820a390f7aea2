package evidence

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/internal/export"
)

// journalFiles is what the files that are named after a process are like.
type journalFiles struct {
	live, rotated bool
	blanks        []export.Blank
}

// blanksShown keeps a folder of blank files from filling the report.
const blanksShown = 10

// addFiles tells each process of its journal's files. A blank file that is no known
// process's stands for a run without a name, which may be added to the runs.
func addFiles(runs []*Run, in *export.Input) []*Run {
	journals := map[string][]*journalFiles{}
	for _, r := range runs {
		for _, p := range r.Processes {
			if p.ID != "" {
				journals[p.ID] = append(journals[p.ID], &p.files)
			}
		}
	}
	sharedRotated := false
	for _, path := range in.Files {
		rotated, owners := export.IsRotated(path), journals[export.ProcessOf(path)]
		for _, files := range owners {
			files.live, files.rotated = files.live || !rotated, files.rotated || rotated
		}
		sharedRotated = sharedRotated || rotated && owners == nil
	}
	for _, r := range runs {
		r.MayBeRotated = sharedRotated
	}
	for _, blank := range in.Blanks {
		owners := journals[export.ProcessOf(blank.Path)]
		for _, files := range owners {
			files.blanks = append(files.blanks, blank)
		}
		if owners != nil {
			continue
		}
		if len(runs) == 0 || runs[0].ID != "" {
			runs = slices.Insert(runs, 0, &Run{})
		}
		runs[0].blanks = append(runs[0].blanks, blank)
	}
	known := map[string]bool{}
	for _, r := range runs {
		known[r.ID] = true
	}
	for _, id := range in.TornRuns {
		if !known[id] {
			known[id], runs = true, append(runs, &Run{ID: id, blanks: []export.Blank{{Path: "The only record of this run", Problem: "is torn"}}})
		}
	}
	slices.SortStableFunc(runs, func(a, b *Run) int { return cmp.Compare(a.ID, b.ID) })
	return runs
}

// HasBlankFiles reports whether the run stands for files that are empty or zeroed.
func (r *Run) HasBlankFiles() bool { return len(r.blanks) > 0 }

func (r *Run) missBlankFiles() {
	for n, blank := range r.blanks {
		if n == blanksShown {
			r.Missing = append(r.Missing, fmt.Sprintf("Of the other files, %d are empty or zeroed too.", len(r.blanks)-n))
			break
		}
		r.Missing = append(r.Missing, fmt.Sprintf("%s %s, so whatever was recorded there cannot be judged.", blank.Path, blank.Problem))
	}
}
