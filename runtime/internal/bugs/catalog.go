package bugs

var catalog = []Bug{
	{
		Name: "repeated-target", Rule: "well-formed",
		What:  "a grouping names one task twice for the same tuple",
		needs: []need{aSubscriber}, plant: repeatedTarget,
	},
	{
		Name: "skipped-subscriber", Rule: "fan-out",
		What:  "a grouping sends one tuple to none of its bolt's tasks",
		needs: []need{aSubscriberOwedEveryTuple}, plant: skippedSubscriber,
	},
	{
		Name: "split-key", Rule: "grouping",
		What:  "a fields grouping sends a key that it has seen before to another task",
		needs: []need{aKeyedBolt}, plant: splitKey,
	},
	{
		Name: "misplaced-task", Rule: "placement",
		What:  "a worker runs the bolt tasks that are assigned to others",
		needs: []need{aSubscriber, twoWorkers}, plant: misplacedTask,
	},
	{
		Name: "lost-copy", Rule: "no-loss",
		What:  "an inbox confirms a copy, and then loses it",
		needs: []need{aSubscriber, aTimeout}, plant: lostCopy,
	},
	{
		Name: "duplicate", Rule: "no-duplicate",
		What:  "an inbox hands one copy to its bolt twice",
		needs: []need{aSubscriber}, plant: duplicate,
	},
	{
		Name: "stray-copy", Rule: "no-stray",
		What:  "an inbox hands its bolt a copy that no task emitted",
		needs: []need{aSubscriber}, plant: strayCopy,
	},
	{
		Name: "changed-value", Rule: "integrity",
		What:  "an inbox changes one value of a copy",
		needs: []need{aValue}, plant: changedValue,
	},
	{
		Name: "overtaken-copy", Rule: "order",
		What:  "an inbox holds a copy back until the sender's next one has passed it",
		needs: []need{aSubscriber, aTimeout}, plant: overtakenCopy,
	},
	{
		Name: "false-drop", Rule: "sound-drop",
		What:  "an inbox sheds a copy, and claims that its task has moved",
		needs: []need{aSubscriber, aTimeout}, plant: falseDrop,
	},
	{
		Name: "early-ack", Rule: "sound-ack",
		What:  "the acker takes a tree for complete at its first ack",
		needs: []need{aTreeOfTwoCopies}, plant: earlyAck,
	},
	{
		Name: "early-timeout", Rule: "sound-fail",
		What:  "the acker times a fresh root out at its next tick",
		needs: []need{aSubscriber, aTimeout}, plant: earlyTimeout,
	},
	{
		Name: "double-settle", Rule: "settle-once",
		What:  "the acker misses a root's acks, and then times it out twice",
		needs: []need{aSubscriber, aTimeout}, plant: doubleSettle,
	},
	{
		Name: "one-too-many", Rule: "max-pending",
		What:  "the acker misses the first roots' acks, and the spout goes one over max_pending",
		needs: []need{aSubscriber, aTimeout, aPendingLimit}, plant: oneTooMany,
	},
	{
		Name: "no-replay", Rule: "at-least-once",
		What:  "the acker misses a root's acks, and its message is never replayed",
		needs: []need{aSubscriber, aTimeout, aReplayedSpout}, plant: noReplay,
	},
	{
		Name: "resent-copy", Rule: "no-duplicate", Dormant: true,
		What:  "a link hands a copy over again after it reconnects",
		needs: []need{aSubscriber, twoWorkers}, plant: resentCopy,
	},
	{
		Name: "zombie-task", Rule: "placement", Dormant: true,
		What:  "a bolt's task goes on after it was moved",
		needs: []need{aSubscriber}, plant: zombieTask,
	},
	{
		Name: "buffered-state", Rule: "state-kept", Dormant: true,
		What:  "a store keeps its last write in a buffer, and says that it is stored",
		needs: []need{aKeyedState}, plant: bufferedState,
	},
	{
		Name: "forgotten-tuple", Rule: "applied-once", Dormant: true,
		What:  "an inbox loses the mark by which keyed state knows a replay",
		needs: []need{aKeyedState}, plant: forgottenTuple,
	},
}
