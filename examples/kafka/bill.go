package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

type order struct {
	Items int `json:"items"`
	Cents int `json:"cents"`
}

func (o order) bill() string { return fmt.Sprintf(`{"total":%d}`, o.Items*o.Cents) }

var billBolt = runtime.BoltSpec{Name: "bill", Fields: []string{"key", "value"}, New: func() runtime.Bolt { return runtime.BasicFunc(bill) }}

func bill(in *runtime.Tuple, out runtime.BasicCollector) error {
	value, err := runtime.Field[string](in, "value")
	if err != nil {
		return err
	}
	var o order
	if err := json.Unmarshal([]byte(value), &o); err != nil {
		return fmt.Errorf("not an order: %w", err)
	}
	time.Sleep(time.Millisecond) // as if it asked a payment service
	return out.Emit(in.Values()[0], o.bill())
}
