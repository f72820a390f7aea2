package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func workloadFile(name string) string { return filepath.Join("bench", "workloads", name+".yaml") }

// topology writes a workload's bolts and a spout into a file, and returns its path.
func (b *bench) topology(workload string, maxPending int, use string, with map[string]any) (string, error) {
	bolts, err := os.ReadFile(workloadFile(workload))
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(workload, "wordcount") {
		if with["path"], err = filepath.Abs(filepath.Join("examples", "wordcount.txt")); err != nil {
			return "", err
		}
	}
	options, err := json.Marshal(with)
	if err != nil {
		return "", err
	}
	path := b.path(workload + ".yaml")
	return path, os.WriteFile(path, fmt.Appendf(bolts, "max_pending: %d\nspouts: {source: {use: %s, with: %s}}\n", maxPending, use, options), 0o666)
}

// up runs a topology into a new folder, and leaves the verdict for later.
func (b *bench) up(file, out string, flags ...string) (usage, error) {
	if err := os.RemoveAll(out); err != nil {
		return usage{}, err
	}
	return b.run(nil, b.path("worker"), append([]string{"up", file, "--out", out, "--no-verify"}, flags...)...)
}

// subscription runs that workload on two workers, until so many roots are acked.
func (b *bench) subscription(roots int, out string, flags ...string) (usage, error) {
	file, err := b.topology("subscription", ourPending, "sequence", map[string]any{"count": roots})
	if err != nil {
		return usage{}, err
	}
	return b.up(file, out, flags...)
}

// prove fails unless a run passes. It returns the number of its spans.
func (b *bench) prove(out string, flags ...string) (spans float64, err error) {
	verified, err := b.run(nil, b.path("verify"), append([]string{"--format", "json", out}, flags...)...)
	if err != nil {
		return 0, err
	}
	var result struct{ Runs []struct{ Spans float64 } }
	if err := json.Unmarshal(verified.stdout, &result); err != nil {
		return 0, err
	}
	return result.Runs[0].Spans, nil
}

func journals(out string) []string {
	files, _ := filepath.Glob(filepath.Join(out, "traces", "*")) // the pattern is valid
	return files
}

func journalBytes(out string) (sum float64, err error) {
	for _, file := range journals(out) {
		info, err := os.Stat(file)
		if err != nil {
			return 0, err
		}
		sum += float64(info.Size())
	}
	return sum, nil
}
