//go:build ci

package franz_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stormproof/stormproof/internal/kafkatest"
)

func TestOnARealBroker(t *testing.T) {
	broker := kafkatest.Real(t)
	var topics atomic.Int32
	newWorld := func(t *testing.T) *world {
		topic := fmt.Sprint("orders-", topics.Add(1))
		broker.For(t).CreateTopic(topic, 1)
		return worldAt(t, []string{broker.Addr}, topic)
	}
	testEveryCommit(t, newWorld)
	for name, c := range readings {
		if !c.onlyFake {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				w.produceTen()
				c.play(w)
				w.want(c.want)
			})
		}
	}
}
