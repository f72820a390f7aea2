package topofile

import (
	"strings"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/setting"
)

// readAllow reads the ids of rules and warnings, which the verifier must know.
func readAllow(at setting.Value) (ids []string) {
	for _, item := range at.List() {
		ids = append(ids, item.Text(""))
		if err := (assertions.Options{Allow: []string{item.Text("")}}).Check(); err != nil {
			item.Refuse("%s", strings.TrimPrefix(err.Error(), "--allow "))
		}
	}
	return ids
}
