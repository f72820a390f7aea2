package cli

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/live"
	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/record"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
	"github.com/stormproof/stormproof/runtime/internal/trim"
)

// judge is the process that verifies a launcher's run.
type judge struct {
	brief
	out    *gob.Encoder
	latest atomic.Pointer[update]
	// begun and over end when the run has.
	begun, over context.Context
	board       board
	trimmer     *trim.Trimmer // or nil
}

func (p *program) judge() (status int) {
	supervisor.SurviveBrokenPipe()
	signal.Ignore(syscall.SIGTTOU) // it writes the verdict from outside the terminal's process group
	memory.KeepPeakLow()
	j := &judge{out: gob.NewEncoder(os.NewFile(newsFD, "news"))}
	in := gob.NewDecoder(os.Stdin)
	err := in.Decode(&j.brief)
	if err == nil {
		j.listen(in)
		status, err = j.run(p)
	}
	if err != nil {
		complain(err)
		return exitCannotJudge
	}
	return exitJudged + status
}

func (j *judge) listen(in *gob.Decoder) {
	var begin, end func()
	j.begun, begin = context.WithCancel(context.Background())
	j.over, end = context.WithCancel(context.Background())
	go func() {
		for {
			var u update
			if in.Decode(&u) != nil {
				os.Exit(exitCannotJudge) // the launcher has gone
			}
			j.latest.Store(&u)
			if begin(); u.Over {
				end()
			}
		}
	}()
}

func (j *judge) tell(n news) { _ = j.out.Encode(n) } // if the launcher has gone, so does this process

func (j *judge) run(p *program) (status int, err error) {
	config := live.Config{Options: j.options(), FailFast: j.FailFast, Show: j.show, Tell: func(line string) { j.tell(news{Line: line}) }}
	if j.Serve != "" {
		if config.Server, err = live.Serve(j.Serve); err != nil {
			j.tell(news{Refusal: err.Error()})
			select {} // until the launcher has said so, and gone
		}
		defer config.Server.Close()
		j.tell(news{Serving: config.Server.URL()})
	}
	if config.Options.Expect, err = j.expectations(p); err != nil {
		return 0, err
	}
	<-j.begun.Done()
	dir := j.latest.Load().Dir
	result, err := j.follow(dir, config)
	if err != nil {
		return 0, err
	}
	if j.over.Err() == nil {
		j.tell(news{View: &supervisor.View{Abort: "a violation was found, and --fail-fast was given"}})
		<-j.over.Done()
	}
	if j.trimmer != nil {
		if deleted, err := j.trimmer.Finish(result); err != nil {
			complain(err) // the verdict stands without it
		} else if deleted > 0 {
			say("Deleted %s after judging; %s stands in for them.", plain.Count(deleted, "span"), filepath.Join(string(dir), record.Name))
		}
	}
	if err := dir.SaveReport(result.WriteHTML); err != nil {
		complain(err) // likewise
	} else {
		say("The report is %s", dir.Report())
	}
	fmt.Fprintln(os.Stderr)
	return result.Verdict.ExitCode(), writeVerdict(result)
}

func (j *judge) expectations(p *program) (*assertions.Expectations, error) {
	if !j.hasExpectations() {
		return nil, nil
	}
	file, err := p.newCommand("up", "").interpret(j.Topology.Path, j.Topology.Text)
	for i := 0; i < len(j.Expect) && err == nil; i++ {
		err = file.AddExpectations(j.Expect[i].Path, j.Expect[i].Text)
	}
	if err != nil {
		return nil, err
	}
	return (*assertions.Expectations)(file.Expect), nil
}

func (j *judge) follow(dir rundir.Dir, config live.Config) (*assertions.Result, error) {
	follower := live.Follower{Config: config, Dir: dir.Traces(), Endless: true}
	if j.Keep > 0 {
		j.trimmer, follower.Pruned, follower.Judged = trim.New(dir, j.Keep, config.Options), true, j.trim
	}
	judged, cancel := context.WithCancel(context.Background())
	defer cancel()
	context.AfterFunc(j.over, func() {
		select {
		case <-judged.Done():
		case <-time.After(2 * time.Second):
			say("Judging the rest of the run.")
		}
	})
	return follower.Follow(j.over)
}

func (j *judge) show(result *assertions.Result) {
	if j.trimmer != nil {
		j.trimmer.Note(result)
	}
	j.tell(news{View: j.board.view(result, time.Now())})
}

func (j *judge) trim(fed []live.Fed) {
	if j.over.Err() != nil {
		return // the verdict should not wait
	}
	size, obstacle := j.trimmer.Trim(fed, j.latest.Load().Released)
	j.board.noteSize(rundir.Bytes(size), rundir.Bytes(j.Keep), obstacle)
}

func writeVerdict(result *assertions.Result) error {
	if console.TakesColour(os.Stdout) {
		return result.WriteColouredText(os.Stdout)
	}
	return result.WriteText(os.Stdout)
}
