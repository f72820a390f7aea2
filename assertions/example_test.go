package assertions_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// A run that keeps every rule, but in which nothing was replayed.
func ExampleVerify() {
	export := bytes.NewReader(spantest.JSON(spantest.NewScene().End())) // or name a file or a folder in place of "-"
	expectations, err := assertions.ParseExpectations("mine", []byte("[{count: acked}, {count: replays}]"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := assertions.Verify([]string{"-"}, assertions.Options{Stdin: export, Expect: expectations})
	if err != nil {
		log.Fatal(err)
	}
	for _, expectation := range result.Runs[0].Expectations {
		fmt.Printf("%s (found %s): %s\n", expectation.Claim, expectation.Found, expectation.Verdict)
	}
	fmt.Println(result.Verdict)
	// Output:
	// acked roots: at least 1 (found 1): pass
	// replays: at least 1 (found 0): fail
	// fail
}
