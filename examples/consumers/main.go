// Command consumers runs a Kafka consumer with a well-known mistake, or its
// mended twin, against a broker of its own. docs/consumer-gallery.md shows what
// verify says of each.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

var consumers = map[string]func(s *shop, mended bool){
	"autocommit":     autocommit,
	"side-by-side":   sideBySide,
	"commit-on-read": commitOnRead,
	"skip-failed":    skipFailed,
	"racing-commits": racingCommits,
	"jump-on-revoke": jumpOnRevoke,
	"dropped-batch":  droppedBatch,
	"batching-step":  batchingStep,
}

func main() {
	mended := flag.Bool("mended", false, "run the twin without the mistake")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: consumers [--mended] NAME DIR\nRecords under DIR how NAME reads %d orders. The names: %s\n",
			orders, strings.Join(slices.Sorted(maps.Keys(consumers)), ", "))
	}
	flag.Parse()
	consume := consumers[flag.Arg(0)]
	if consume == nil || flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	s := openShop(flag.Arg(1))
	defer s.broker.Close()
	consume(s, *mended)
	fmt.Printf("The store has %d of %d orders, and the broker's committed offset is %d.\n", len(s.stored), orders, s.committed())
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "consumers:", err)
		os.Exit(1)
	}
}
