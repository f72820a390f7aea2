package multilang_test

import (
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/contract"
)

func TestAChildsWordsStayInItsLog(t *testing.T) {
	for _, script := range []string{
		"cannot start", "prints a secret", "broken JSON", "emits no list", "prints after its exception",
		"loses a thread oddly", "reports a backtrace", "reports its tuple",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := run(t, into(script, 1, "on_error: stop", ""))
			mustHold(t, result.childLog, "secret")
			reasons := append(result.errors(), result.Recorded(contract.OpFail, contract.AttrReason)...)
			if told := strings.Join(reasons, "\n") + result.Text + result.Outcomes[0].Cause; len(reasons) == 0 || strings.Contains(told, "secret") {
				t.Errorf("the spans and the verdict say:\n%s", told)
			}
		})
	}
}

func TestOnlyTheNewestOfAChildsLogIsKept(t *testing.T) {
	for keys, limit := range map[string]int{"": 10e6, "with: {stormproof.log.megabytes: 3}": 3e6} {
		result := run(t, into("chatters", 15, "", keys))
		result.MustPass()
		if size := len(result.childLog); size > limit || size < limit*3/4 {
			t.Errorf("%d bytes are kept under a limit of %d", size, limit)
		}
		if !strings.Contains(result.childLog, "turn 15;") || strings.Contains(result.childLog, "turn 1;") {
			t.Error("the log must have the last turn, and not the first")
		}
		if mustHold(t, result.log, `"started"`, `"stopped"`); len(result.log) > 1e5 {
			t.Errorf("the workers logged %d bytes", len(result.log))
		}
	}
}

func TestAllLogLinesEscapeControlAndDirectionCharacters(t *testing.T) {
	t.Parallel()
	result := run(t, into("turns the text", 1, "", "")+"  sink: {use: log, inputs: [{from: child}]}")
	// They come by stderr, two commands, the task's error and the log bolt.
	if logs := result.log + result.childLog; strings.ContainsAny(logs, "\x1b\u009b\u202e") || strings.Count(logs, `\u001b\u009b\u202e`) != 5 {
		t.Errorf("logged %+q", logs)
	}
}

func TestNaNAndInfinityTravelAsOnStorm(t *testing.T) {
	t.Parallel()
	result := run(t, into("emits NaN", 1, "", "")+"  sink: {command: <shows its input>, inputs: [{from: child}]}")
	mustHold(t, result.childLog, `[NaN,[\"Infinity\",\"-Infinity\",\"\\\"NaN\"]]`, `"params":"NaN"`)
}
