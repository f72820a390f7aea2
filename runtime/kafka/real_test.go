//go:build ci

package kafka_test

import (
	"testing"

	"github.com/stormproof/stormproof/internal/kafkatest"
)

func TestOnApacheKafka(t *testing.T) {
	broker := kafkatest.Real(t)
	for name, test := range onAnyBroker {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newPipeline(t, broker.For(t), name, 3))
		})
	}
}
