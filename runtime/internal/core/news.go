package core

import "slices"

// unheardLimit is how many outcomes may wait for Next before that is logged.
const unheardLimit = 100_000

type outcome struct {
	id     string
	failed *failure // or nil, if it was acked
}

// conclude ends a message. It stays in flight until the keeper has written its last span.
func (c *SpoutCollector) conclude(news outcome) {
	if c.concluded = append(c.concluded, news); len(c.concluded) == 1 {
		nudge(c.answers.wake)
	}
}

// publish takes the oldest concluded messages out of flight, and queues the news for the spout.
func (c *SpoutCollector) publish(count int) {
	if count == 0 {
		return
	}
	if before := len(c.news); c.listening {
		if c.news = append(c.news, c.concluded[:count]...); before < unheardLimit && len(c.news) >= unheardLimit {
			c.task.log.Warn().Int("outcomes", unheardLimit).Msg("the spout hears of no outcome until its call returns")
		}
		nudge(c.wakeListener)
	}
	if c.inFlight, c.concluded = c.inFlight-count, slices.Delete(c.concluded, 0, count); len(c.concluded) > 0 {
		nudge(c.answers.wake)
	}
	if c.room != nil {
		close(c.room)
		c.room = nil
	}
	nudge(c.wake)
}

// listen tells the outcomes beside Next, until the task has stopped.
func (c *SpoutCollector) listen(code Code) {
	s := c.task.slot
	var news []outcome
	for stopped := false; !stopped; {
		select {
		case <-c.wakeListener:
		case <-c.task.ctx.Done():
			stopped = true
		}
		s.mu.Lock()
		news, c.news, c.telling = c.news, news[:0], true
		s.mu.Unlock()
		c.tell(code, news)
		s.mu.Lock()
		c.telling = false
		s.mu.Unlock()
	}
}

func (c *SpoutCollector) tell(code Code, news []outcome) {
	if code.Ack == nil {
		return
	}
	for i, heard := range news {
		if !c.task.core.mayCall() {
			return
		}
		c.untold.Store(int64(len(news) - i - 1))
		var err error
		if heard.failed == nil {
			err = guard(func() error { code.Ack(heard.id); return nil })
		} else {
			err = c.tellFailure(code, heard.failed)
		}
		if err != nil {
			c.handlePanic(err)
		}
	}
}

func (c *SpoutCollector) tellFailure(code Code, f *failure) error {
	s := c.task.slot
	note := func(m method) {
		if c.inFail = m == failMethod; c.wakeListener == nil {
			c.task.call = call{method: m}
		}
	}
	s.mu.Lock()
	note(failMethod)
	c.failed.heard(f)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		note(ackMethod)
		c.stir()
	}()
	return guard(func() error { code.Fail(f.id); return nil })
}

// stir is for an event after which the spout may want to emit again. The caller holds the slot's lock.
func (c *SpoutCollector) stir() {
	c.exhausted, c.stirred = false, true
	nudge(c.wake)
}
