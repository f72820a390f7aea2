package assertions_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

type (
	scene   = spantest.Scene
	span    = spantest.Span
	options = assertions.Options
)

const (
	spout = spantest.Spout
	near  = spantest.Near
	far   = spantest.Far
	sink  = spantest.Sink
)

var (
	notDurable = []string{`"durable": true`, `"durable": false`}
	noTimeout  = []string{`"timeout_ms": 1000`, `"timeout_ms": 0`}
	onePending = []string{`"max_pending": 0`, `"max_pending": 1`}
	// looped has the sink feed the middle bolt.
	looped = []string{`"streams": {},`, `"streams": {"default": []},`, `"shuffle"}`, `"shuffle"}, {"from": "sink", "stream": "default", "grouping": "none"}`}
)

var newScene = spantest.NewScene

func groupedBy(grouping string) []string { return []string{"shuffle", grouping} }

// story is a scene and what verify should make of it.
type story struct {
	name string
	// want is the verdict, then "!rule" for each one violated, "?rule" for each
	// one unknown, and "~warning" for each warning.
	want string
	play func(*scene)
	// topology edits the scene's.
	topology []string
	options  options
}

// ofTheAccount are the rules that ask what became of the work, and not whether the protocol was kept.
var ofTheAccount = []string{"nothing-lost", "nothing-open"}

// protocolOnly also spares the scene's middle bolt, which many stories leave idle.
func protocolOnly(opts options) options {
	opts.Allow = slices.Concat(opts.Allow, ofTheAccount, []string{"starved"})
	return opts
}

// check asks only whether the protocol was kept.
func check(t *testing.T, stories []story) {
	t.Helper()
	for i := range stories {
		stories[i].options = protocolOnly(stories[i].options)
	}
	checkAll(t, stories)
}

func checkAll(t *testing.T, stories []story) {
	t.Helper()
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			s := spantest.NewScene(story.topology...)
			story.play(s)
			result := verify(t, s.End(), story.options)
			if got := gist(result); got != story.want {
				t.Errorf("got %q, want %q\n%s", got, story.want, asText(t, result))
			}
			if text := asText(t, result); strings.Contains(text, "%!") {
				t.Errorf("a message is garbled:\n%s", text)
			}
		})
	}
}

func verify(t *testing.T, spans []*span, opts options) *assertions.Result {
	t.Helper()
	opts.Stdin = bytes.NewReader(spantest.JSON(spans))
	result, err := assertions.Verify([]string{"-"}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func gist(result *assertions.Result) string {
	words := []string{string(result.Verdict)}
	marks := map[assertions.Verdict]string{assertions.Fail: "!", assertions.Unknown: "?"}
	for _, run := range result.Runs {
		for _, rule := range run.Rules {
			if mark := marks[rule.Verdict]; mark != "" && len(rule.Findings) > 0 {
				words = append(words, mark+rule.ID)
			}
		}
		for _, warning := range run.Warnings {
			if warning.Denied || warning.ID != "starved" && !slices.Contains(ofTheAccount, warning.ID) {
				words = append(words, "~"+warning.ID)
			}
		}
	}
	return strings.Join(words, " ")
}

// host is where a task is at the beginning of a scene.
func host(s *scene, task int) *spantest.Process {
	if task <= near {
		return s.W1
	}
	return s.W2
}

// deliver transfers a copy and acks it.
func deliver(s *scene, emit *span, task int) (ack *span) {
	return host(s, task).Ack(host(s, task).Transfer(emit, task))
}

// tree is the spans of one message that went well.
type tree struct{ root, transfer, ack, settle *span }

func goodTree(s *scene, id string, task int) (t tree) {
	t.root = s.Root(id, task)
	t.transfer = host(s, task).Transfer(t.root, task)
	t.ack = host(s, task).Ack(t.transfer)
	t.settle = s.W1.Settle(t.root, "acked", t.ack)
	return t
}

// failAndReplay settles a root as failed, and sees its message through on W1 alone.
func failAndReplay(s *scene, root *span) {
	s.W1.Settle(root, "failed")
	replay(s, root)
}

func replay(s *scene, root *span) { goodTree(s, root.Attributes["message_id"].(string), near) }

// gap makes the evidence incomplete, without hiding anything that a rule needs.
func gap(s *scene) { s.W2.Seq++ }

// withGap plays a scene on incomplete evidence.
func withGap(play func(*scene)) func(*scene) {
	return func(s *scene) { gap(s); play(s) }
}

// withCrash plays a scene beside the crash of a worker that has no part in it.
func withCrash(play func(*scene)) func(*scene) {
	return func(s *scene) { s.Kill(s.Start("w3")); play(s) }
}

func lacking(what string, play func(*scene)) func(*scene) {
	return func(s *scene) { s.W2.Start.Set("lacks", []string{what}); play(s) }
}

func asJSON(t *testing.T, result *assertions.Result) string {
	t.Helper()
	var text strings.Builder
	if err := result.WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}
