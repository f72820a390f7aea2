package core

// mostStrays is how many of each kind are recorded in a task's life, since a
// child that makes one may do so without end.
const mostStrays = 100

// StrayAnswer records an answer to something that is no input in the bolt's hands.
func (c *Collector) StrayAnswer(reason string) {
	c.recordStray(&c.strayAnswers, c.task.slot.spans.StrayAnswer, reason)
}

// StrayAnchor records an emit that is anchored to such a thing.
func (c *Collector) StrayAnchor(reason string) {
	c.recordStray(&c.strayAnchors, c.task.slot.spans.StrayAnchor, reason)
}

func (c *Collector) recordStray(count *int, record func(task int, reason string), reason string) {
	c.task.slot.mu.Lock()
	defer c.task.slot.commitAndUnlock()
	if !c.revoked && *count < mostStrays {
		*count++
		record(c.task.ID(), reason)
	}
}
