package runtime_test

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestWindowsAndMultilangNeedOnlyThePublicAPI(t *testing.T) {
	insides := regexp.MustCompile(`runtime/internal/(core|engine|layout)\b`)
	for _, folder := range []string{"./window", "./internal/multilang"} {
		listed, err := exec.Command("go", "list", "-f", "{{.Imports}}", folder).Output()
		if found := insides.FindAll(listed, -1); err != nil || found != nil {
			t.Errorf("%s imports %s, or go list failed: %v", folder, found, err)
		}
	}
}
