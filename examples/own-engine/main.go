// Own-engine is a stream processor of goroutines and channels that verify can
// judge, because it records the trace contract through its own TracerProvider.
//
//	go run ./examples/own-engine spans.otlp && go run ./cmd/verify spans.otlp
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"log"
	"strconv"
	"strings"
	"sync"

	"github.com/stormproof/stormproof/tracing"
)

const linesTask, splitTask, countTask = 1, 2, 3

var topology = tracing.Topology{Name: "own-engine", Components: []tracing.Component{
	{ID: "lines", Kind: "spout", Tasks: []int{linesTask}, Streams: map[string][]string{"default": {"line"}}},
	{
		ID: "split", Kind: "bolt", Tasks: []int{splitTask}, Streams: map[string][]string{"default": {"word"}},
		Inputs: []tracing.Input{{From: "lines", Stream: "default", Grouping: "shuffle"}},
	},
	{
		ID: "count", Kind: "bolt", Tasks: []int{countTask},
		Inputs: []tracing.Input{{From: "split", Stream: "default", Grouping: "global"}},
	},
}}

var lines = []string{"the cow jumped over the moon", "an apple a day", "the end"}

// tuple is a copy on its way to a bolt.
type tuple struct {
	text   string
	source int
	emit   tracing.Span
	tree   *tree // or nil, if the acker does not wait for it
}

// tree is what the acker knows of one root.
type tree struct {
	root    tracing.Span
	unacked int
	receipt uint64
}

type engine struct {
	recorder *tracing.Recorder
	inboxes  map[int]chan tuple
	// hasty plants a mistake: the acker does not wait for a bolt's emits.
	hasty bool
	acker sync.Mutex // guards every tree
}

func main() {
	hasty := flag.Bool("hasty", false, "plant a mistake: do not wait for the words' acks")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: own-engine [-hasty] FILE")
	}
	counts, err := run(flag.Arg(0), *hasty)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(counts)
}

func run(path string, hasty bool) (counts map[string]int, err error) {
	process := tracing.Process{Run: rand.Text(), ID: rand.Text(), Worker: "main", Topology: topology}
	provider, err := newProvider(path, process)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, provider.Shutdown(context.Background())) }()
	recorder, err := tracing.New(provider, process)
	if err != nil {
		return nil, err
	}
	recorder.Assign(1, map[string][]int{process.ID: {linesTask, splitTask, countTask}})
	e := &engine{recorder: recorder, hasty: hasty, inboxes: map[int]chan tuple{
		splitTask: make(chan tuple, 16), countTask: make(chan tuple, 16),
	}}
	counts = e.countWords()
	return counts, recorder.Stop(tracing.Finished)
}

func (e *engine) countWords() map[string]int {
	go func() {
		for i, line := range lines {
			root := e.recorder.Emit(tracing.Emit{
				Task: linesTask, Stream: "default", Targets: []int{splitTask}, Digest: digest(line), MessageID: strconv.Itoa(i),
			})
			e.inboxes[splitTask] <- tuple{text: line, source: linesTask, emit: root, tree: &tree{root: root, unacked: 1}}
		}
		close(e.inboxes[splitTask])
	}()
	go func() {
		e.bolt(splitTask, countTask, strings.Fields)
		close(e.inboxes[countTask])
	}()
	counts := map[string]int{}
	e.bolt(countTask, 0, func(word string) []string {
		counts[word]++
		return nil
	})
	return counts
}

// bolt runs a task. Each span is recorded before what it tells of takes effect.
func (e *engine) bolt(task, next int, execute func(string) []string) {
	for in := range e.inboxes[task] {
		transfer := e.recorder.Transfer(tracing.Transfer{
			Emit: in.emit, Source: in.source, Task: task, Local: true, Digest: digest(in.text),
		})
		for _, text := range execute(in.text) {
			emit := e.recorder.Emit(tracing.Emit{
				Task: task, Stream: "default", Targets: []int{next}, Digest: digest(text), Anchors: []tracing.Span{transfer},
			})
			e.inboxes[next] <- tuple{text: text, source: task, emit: emit, tree: e.grow(in.tree)}
		}
		e.acked(in.tree, e.recorder.Ack(task, transfer))
	}
}

// grow makes the acker wait for one more copy.
func (e *engine) grow(t *tree) *tree {
	if e.hasty {
		return nil
	}
	e.acker.Lock()
	defer e.acker.Unlock()
	t.unacked++
	return t
}

// acked settles a tree at its last ack. The receipt proves that it was the last.
func (e *engine) acked(t *tree, ack tracing.Span) {
	if t == nil {
		return
	}
	e.acker.Lock()
	defer e.acker.Unlock()
	t.receipt = tracing.ReceiptSum(t.receipt, tracing.ReceiptShare(1, ack))
	if t.unacked--; t.unacked == 0 {
		e.recorder.Settle(linesTask, t.root, tracing.Acked, t.receipt)
	}
}

func digest(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}
