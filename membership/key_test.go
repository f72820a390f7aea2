package membership

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"
)

func TestOnlyTheSameKeyJoins(t *testing.T) {
	ours, theirs := bytes.Repeat([]byte{1}, 32), bytes.Repeat([]byte{2}, 32)
	for want, keys := range map[string]struct{ seed, joiner []byte }{
		"the worker there has another key":                  {ours, theirs},
		"the worker there has a key, and this one has none": {ours, nil},
		"this worker has a key, and the one there has none": {nil, ours},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			keyed := func(id string, key []byte) node {
				return openWith(t, Config{Self: Member{ID: id, Worker: id, Run: "run"}, Bind: "127.0.0.1:0", Key: key})
			}
			seed := keyed("seed", keys.seed)
			seed.SetState(Ready)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := keyed("stranger", keys.joiner).Join(ctx, []string{seed.Self().Addr})
			if err == nil || !strings.Contains(err.Error(), want) || ctx.Err() != nil {
				t.Errorf("got %v, want %q at once", err, want)
			}
			keyed("friend", keys.seed).join(t, seed)
			seed.awaitReady(t, "seed", "friend")
		})
	}
}
