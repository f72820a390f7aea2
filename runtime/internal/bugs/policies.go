package bugs

import (
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

func oneTooMany(l *layout.Layout) engine.Parts {
	return engine.Parts{
		Acker:  func(table engine.Acker) engine.Acker { return deafToFirst(l.MaxPending, table) },
		Policy: func(p engine.Policy) engine.Policy { p.MaxPending++; return p },
	}
}

func noReplay(*layout.Layout) engine.Parts {
	return engine.Parts{
		Acker:  func(table engine.Acker) engine.Acker { return deafToFirst(1, table) },
		Policy: func(p engine.Policy) engine.Policy { p.Replay = false; return p },
	}
}
