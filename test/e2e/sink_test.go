package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const orders = `
spouts:
  orders: {use: sequence, with: {count: 25}}
bolts:
  enrich: {command: [python3, enrich.py], fields: [val], inputs: [{from: orders}]}
  store: {command: [python3, store.py], inputs: [{from: enrich}]}
expect:
  - {every: message, reaches: store}
  - {values: acked, field: val, found_in: stored.txt, once: true}
`

// enrich swallows the error of each order that SWALLOWED lists.
const enrich = `
from multilang import ack, emit, tuples
for message in tuples():
    if message["tuple"][-1] not in SWALLOWED:
        emit(message["tuple"][-1], anchor=message)
    ack(message)
`

// store acks each order at once, though it writes only when it has BATCH of them.
const store = `
from multilang import ack, tuples
held = []
for message in tuples():
    held.append(message["tuple"][-1])
    if len(held) == BATCH:
        with open("stored.txt", "a") as file:
            file.writelines(f"{val}\n" for val in held)
        held = []
    ack(message)
`

// pipeline writes the topology in a folder other than the working one.
func (s *sandbox) pipeline(swallowed, batch string) string {
	library, err := os.ReadFile(filepath.Join(repository, "examples", "python", "multilang.py"))
	s.must(err)
	s.must(os.Mkdir(s.path("app"), 0o700))
	s.write("app/multilang.py", string(library))
	s.write("app/enrich.py", strings.Replace(enrich, "SWALLOWED", swallowed, 1))
	s.write("app/store.py", strings.Replace(store, "BATCH", batch, 1))
	return s.write("app/orders.yaml", orders)
}

func TestASoundSinkMeetsItsClaims(t *testing.T) {
	s := newSandbox(t)
	more := s.write("more.yaml", "[{values: acked, field: val, found_in: app/stored.txt}]")
	s.worker("up", s.pipeline("[]", "1"), "--out", out, "--expect", more).exits(0).says("3 expectations")
	s.must(os.Remove(s.path("app/stored.txt")))
	s.verify(out, "--expect", more).exits(3).says("25 messages done", "app/stored.txt:")
}

func TestASinkThatAcksBeforeItsFlushIsCaught(t *testing.T) {
	s := newSandbox(t)
	topology := s.pipeline("[]", "10")
	s.worker("up", topology, "--out", out).exits(1).says("25 of 25 messages did", "its val 21 is not in stored.txt", "To draw the other 2")
	s.verify(out, "--expect", topology, "--format", "json").exits(1).says(`"violations": 5`, `"message_id": "25"`)
}

func TestABoltThatSwallowsErrorsIsCaught(t *testing.T) {
	s := newSandbox(t)
	s.worker("up", s.pipeline("[7, 14]", "1"), "--out", out).exits(1).
		says(`2 did not ("7", "14")`, `Message "14": its tree ended at enrich`, "25 messages done, 0 lost")
}
