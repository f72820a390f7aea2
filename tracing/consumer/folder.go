package consumer

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/alive"
)

const (
	journalSuffix = ".otlp"
	lockSuffix    = ".lock"
	// topicsFile has a line for each topic and id, in the order of their first sight.
	topicsFile = ".topics"
)

// folder holds the journals of one group, so groups never name each other's instances.
type folder string

var unsafe = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// fileName returns text if it can name a file, and else something like it.
func fileName(text string) string { return fmt.Sprintf("%.60s", unsafe.ReplaceAllString(text, "_")) }

func makeFolder(dir, group string) (folder, error) {
	name := fileName(group)
	if name != strings.ToLower(group) { // some file systems ignore case
		name = fmt.Sprintf("%s.%.4x", name, sha256.Sum256([]byte(group)))
	}
	path, err := filepath.Abs(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	return folder(path), os.MkdirAll(path, 0o700)
}

// newID names an instance after its program.
func newID() string {
	random := make([]byte, 4)
	_, _ = rand.Read(random) // it never fails
	return fmt.Sprintf("%s-%x", fileName(filepath.Base(os.Args[0])), random)
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// having returns the instances that have a file with this suffix.
func (f folder) having(suffix string) (ids []string) {
	entries, _ := os.ReadDir(string(f)) // whoever cannot read it cannot record either
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), suffix); ok && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	return ids
}

// reap vouches for the journals of instances that died.
func (f folder) reap(witness alive.Witness) {
	for _, id := range f.having(lockSuffix) {
		if lock := alive.Seize(f.path(id + lockSuffix)); lock == nil {
			continue
		} else if alive.Reap(witness, id, f.path(id+journalSuffix)) == nil {
			lock.Release()
		} else {
			lock.PassOn() // verify will say what is wrong with that journal
		}
	}
}

// topicName tells apart the topics that have had one name.
func (f folder) topicName(topic, id string) (string, error) {
	line := fmt.Sprintf("%q %q\n", topic, id)
	lines, err := f.linesOf(topic)
	if err == nil && id != "" && !slices.Contains(lines, line) {
		// Appends have one order, so instances that race agree without a lock.
		if err = f.addLine(line); err == nil {
			lines, err = f.linesOf(topic)
		}
	}
	nth := len(lines)
	if id != "" {
		nth = slices.Index(lines, line) + 1
	}
	if nth > 1 {
		topic = fmt.Sprintf("%s#%d", topic, nth)
	}
	return topic, err
}

func (f folder) linesOf(topic string) (lines []string, err error) {
	text, err := os.ReadFile(f.path(topicsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	prefix := fmt.Sprintf("%q ", topic)
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, prefix) && strings.HasSuffix(line, "\"\n") && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines, err
}

func (f folder) addLine(line string) error {
	file, err := os.OpenFile(f.path(topicsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + line) // a full disk may have torn the line before
	return errors.Join(err, file.Close())
}
