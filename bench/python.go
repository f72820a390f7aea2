package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var pythonThroughput = measureOf{name: "acked roots through a Python bolt", unit: "a second", atLeast: 1}

// python runs the same scripts on both engines. An emit of storm.py waits for its task ids, and one of pystorm does not.
func (b *bench) python() error {
	if b.withoutStorm {
		return nil
	}
	if err := b.linkPython(); err != nil {
		return err
	}
	for _, workload := range []string{"pystorm", "storm.py"} {
		baseline, err := b.storm(workload, 1, "--no-record")
		if err != nil {
			return err
		}
		if baseline.Rate == 0 {
			return fmt.Errorf("the bolt on Storm acked nothing with %s", workload)
		}
		top, err := b.ours(workload, 1, "journal", 0)
		if err != nil {
			return err
		}
		b.table.add(pythonThroughput, workload+" on 1 worker", top.Rate, "Storm", baseline.Rate)
	}
	return nil
}

// linkPython puts the libraries and the scripts beside the topology files, where children run.
func (b *bench) linkPython() error {
	installed, err := b.run(nil, filepath.Join("tools", "multilang.sh"))
	if err != nil {
		return err
	}
	scripts, err := filepath.Abs(filepath.Join("bench", "workloads"))
	if err != nil {
		return err
	}
	for name, target := range map[string]string{"libraries": strings.TrimSpace(string(installed.stdout)), "scripts": scripts} {
		if err := os.Symlink(target, b.path(name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
