package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stormproof/stormproof/internal/expect"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

const asideSuffix = ".before-search"

// stores are the files that found_in names. Each run of a search must write
// them anew, or one run's rows would stand in for those that the next one lost.
type stores struct{ paths, aside []string }

func storePaths(claims []expect.Claim) (paths []string) {
	for _, claim := range claims {
		same := func(path string) bool { return absolute(path) == absolute(claim.FoundInPath()) }
		if claim.FoundIn != "" && !slices.ContainsFunc(paths, same) {
			paths = append(paths, claim.FoundInPath())
		}
	}
	return paths
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// warnOfOldRows is for a single run, whose store may rightly have some.
func warnOfOldRows(claims []expect.Claim) {
	for _, path := range storePaths(claims) {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			say("%s has rows from before this run, which found_in will count as stored.", path)
		}
	}
}

func setStoresAside(claims []expect.Claim) (*stores, error) {
	s := &stores{paths: storePaths(claims)}
	for _, path := range s.paths {
		info, err := os.Lstat(path)
		if _, taken := os.Lstat(path + asideSuffix); taken == nil {
			err = fmt.Errorf("%s is left from a search that did not end; move it back or away", path+asideSuffix)
		} else if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is no plain file, and a search needs each run to write it anew", path)
		} else if err == nil {
			err = os.Rename(path, path+asideSuffix)
		}
		if err != nil {
			return nil, errors.Join(err, s.putBack())
		}
		s.aside = append(s.aside, path)
		say("Each run writes %s anew. Until the search ends, the present one is %s", path, path+asideSuffix)
	}
	return s, nil
}

// moveInto keeps with a run what it stored.
func (s *stores) moveInto(dir rundir.Dir) error {
	for n, path := range s.paths {
		rows, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(string(dir), fmt.Sprintf("store-%d-%s", n+1, filepath.Base(path))), rows, 0o600)
		}
		if err = errors.Join(err, os.Remove(path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *stores) putBack() (err error) {
	for _, path := range s.aside {
		err = errors.Join(err, os.Rename(path+asideSuffix, path))
	}
	return err
}
