package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/cli"
)

// lateExit is the status with which the user's main exits in place of verifying.
const lateExit = "LATE_EXIT"

// TestMain is also a user's main, which hands on only two commands.
func TestMain(m *testing.M) {
	late, isUsers := os.LookupEnv(lateExit)
	if !isUsers {
		m.Run()
		return
	}
	if status, err := strconv.Atoi(late); err == nil {
		if slices.Contains(os.Args, "--judge-for-launcher") {
			os.Exit(status)
		}
	}
	if os.Args[1] == "up" || os.Args[1] == "run" {
		cli.Main()
	}
}

func TestTheExitOfAUsersMainIsNoVerdict(t *testing.T) {
	topology, err := filepath.Abs("../../examples/subscription.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for late, want := range map[string]struct {
		status int
		says   string
	}{
		"never": {0, "PASS"},
		"0":     {3, "without a verdict: exit status 0"},
		"1":     {3, "without a verdict: exit status 1"},
	} {
		up := exec.Command(os.Args[0], "up", topology, "--out=out")
		up.Dir, up.Env = t.TempDir(), []string{lateExit + "=" + late}
		output, _ := up.CombinedOutput() // the status is checked
		if up.ProcessState.ExitCode() != want.status || !strings.Contains(string(output), want.says) {
			t.Errorf("%s: got %s, want %d and %q\n%s", late, up.ProcessState, want.status, want.says, output)
		}
	}
}
