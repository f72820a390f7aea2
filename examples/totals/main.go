// Command totals keeps each customer's total of the orders in one Kafka topic, and
// writes it to another. It is exact through any crash: see docs/kafka.md.
//
//	go run ./examples/totals up examples/totals/totals.yaml --out runs/monday
//	go run ./examples/totals state runs/monday
package main

import (
	"encoding/json"
	"fmt"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/cli"
)

func main() { cli.Main(cli.Bolt(sumBolt)) }

// order is the value of a record whose key is the customer.
type order struct {
	Cents int64 `json:"cents"`
}

// total is written after each order. A replay writes it again, perhaps after later
// ones, so a reader must keep the one with the most Orders, and not the last.
type total struct {
	Orders int64 `json:"orders"`
	Cents  int64 `json:"cents"`
}

var sumBolt = runtime.BoltSpec{
	Name: "sum", Fields: []string{"key", "value"}, KeyedState: true,
	New: func() runtime.Bolt { return runtime.BasicFunc(sum) },
}

// sum need not think of replays: the state takes each order once.
func sum(in *runtime.Tuple, out runtime.BasicCollector) error {
	customer, _ := in.Values()[0].(string)
	value, _ := in.Values()[1].(string)
	var o order
	if customer == "" || json.Unmarshal([]byte(value), &o) != nil {
		return fmt.Errorf("%w: not a customer's order", runtime.ErrRejected)
	}
	totals := runtime.StateOf[string, total](in.Task(), "totals")
	t, _ := totals.Get(customer)
	t.Orders, t.Cents = t.Orders+1, t.Cents+o.Cents
	totals.Put(customer, t)
	encoded, _ := json.Marshal(t) // numbers cannot fail
	return out.Emit(customer, string(encoded))
}
