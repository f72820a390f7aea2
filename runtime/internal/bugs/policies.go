package bugs

import (
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

func oneTooMany(l *layout.Layout) core.Parts {
	return core.Parts{
		Acker:  func(table core.Acker) core.Acker { return deafToFirst(l.MaxPending, table) },
		Policy: func(p core.Policy) core.Policy { p.MaxPending++; return p },
	}
}

func noReplay(*layout.Layout) core.Parts {
	return core.Parts{
		Acker:  func(table core.Acker) core.Acker { return deafToFirst(1, table) },
		Policy: func(p core.Policy) core.Policy { p.Replay = false; return p },
	}
}
