package main

import (
	"testing"

	"github.com/stormproof/stormproof/runtime/runtimetest"
)

func TestEveryOrderShipsWithItsOwnPayment(t *testing.T) {
	result := runtimetest.Run(t, topology(), runtimetest.Options{
		Workers: 3,
		Expect:  "[{values: acks, component: ship, field: order, exactly: {from: 1, to: 200}}]",
	})
	for _, pair := range result.Emitted("join", "") {
		if pair[2] != 100*pair[0].(int64) {
			t.Errorf("order %v was joined to a payment of %v", pair[0], pair[2])
		}
	}
}
