package engine

// unheardLimit is how many outcomes may wait for Next before that is logged.
const unheardLimit = 100_000

type outcome struct {
	id     string
	failed *failure // or nil, if it was acked
}

// conclude takes a message out of flight, and queues the news for the spout.
func (c *SpoutCollector) conclude(news outcome) {
	c.inFlight--
	if c.listening {
		if news.failed != nil {
			c.newsDue = 0
		} else if len(c.news) == 0 {
			c.newsDue = c.lastEmit + int64(longestPutOff)
		}
		if c.news = append(c.news, news); len(c.news) == unheardLimit {
			c.task.log.Warn().Int("outcomes", unheardLimit).Msg("the spout hears of no outcome until its call returns")
		}
		if c.wakeListener != nil {
			nudge(c.wakeListener)
		}
	}
	if c.room != nil {
		close(c.room)
		c.room = nil
	}
	nudge(c.wake)
}

// newsCanWait lets a spout that is emitting without pause hear many acks at once,
// since each telling costs a write. To the spout it is as if they came a little later.
func (c *SpoutCollector) newsCanWait() bool {
	limit := c.policy.MaxPending
	return c.inStreak && (limit == 0 || c.inFlight+len(c.news) < limit) && c.task.worker.recorder.Now() < c.newsDue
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
	c.task.worker.recorder.Flush()
	for i, heard := range news {
		if !c.task.worker.mayCall() {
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
