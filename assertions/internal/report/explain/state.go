package explain

// The hints for what the rules on state cannot decide.
var (
	FolderNotShared = Hint{
		"The workers probably keep their state in different folders, so a task that moves finds none.",
		"Give every worker the same folder (docs/state.md).",
	}
	StoreInDoubt = Hint{
		"The run ended while a task was storing its state, and no later life of the task shows what it left.",
		"Let the run finish, or end it with one Ctrl-C so that it drains.",
	}
	ReplayUnmatched = Hint{
		"Keyed state can count a tuple once only if each attempt at its message sends it the same tuples. A join, a timestamp or a random value on the way breaks that.",
		"Have the bolts before it emit the same for the same input, with one anchor and plain values, or give those bolts keyed state too (docs/state.md).",
	}
	IDsNotUnique = Hint{
		"A spout sent messages that look alike, and does not promise unique ids.",
		"Give each message an id of its own that a replay keeps, and declare unique_ids or durable.",
	}
	LooseResent = Hint{
		"A bolt that emits without an anchor handled a replay or went on from stored state, so it may have emitted the same again.",
		"Anchor those emits. Or make the next bolt indifferent to repeats, and add --allow applied-once.",
	}
	OwnStateUnseen = Hint{
		"A bolt with stateful: true keeps its state where no span shows it.",
		"Use keyed state (docs/state.md). If the bolt's own state is safe from crashes and repeats, add --allow for this rule.",
	}
	PartlyInherited = Hint{
		"Some tasks went on from an earlier run's state, while others began empty.",
		"Keep the state of all tasks together, or begin the source and all state afresh.",
	}
)
