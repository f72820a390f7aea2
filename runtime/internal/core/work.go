package core

// BeginWork and EndWork bracket what a bolt goes on with after Execute has returned.
func (c *Collector) BeginWork() {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	c.unfinished++
}

// EndWork is progress, so the time that counts as stuck starts again.
func (c *Collector) EndWork() {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	c.unfinished = max(c.unfinished-1, 0)
	c.task.call.lasted = 0
	c.noteCall()
}

// noteCall is called under the slot's lock. Unfinished work prolongs the call that began it.
func (c *Collector) noteCall() {
	switch {
	case c.unfinished > 0:
	case c.executing:
		c.task.call = call{method: executeMethod}
	default:
		c.task.call = call{}
	}
}
