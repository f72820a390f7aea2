package multilang_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The test binary is also the child: `BINARY child NAME` plays scripts[NAME].
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "child" {
		scripts[os.Args[2]](&peer{in: bufio.NewReaderSize(os.Stdin, 1<<20)})
	}
	m.Run()
}

type object = map[string]any

// peer is the child's end of the protocol.
type peer struct {
	in        *bufio.Reader
	handshake object
	waiting   []object
}

func (p *peer) read() (message any) {
	var text string
	for !strings.HasSuffix(text, "\nend\n") {
		line, err := p.in.ReadString('\n')
		if text += line; err != nil {
			os.Exit(0)
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&message); err != nil {
		panic(err)
	}
	return message
}

func (p *peer) say(message object) {
	text, _ := json.MarshalIndent(message, "", " ")
	fmt.Printf("%s\r\nend\r\n", text)
}

func (p *peer) do(command string, id any) { p.say(object{"command": command, "id": id}) }

func (p *peer) shake() {
	p.handshake = p.read().(object)
	p.say(object{"pid": os.Getpid()})
	if err := os.WriteFile(filepath.Join(p.handshake["pidDir"].(string), strconv.Itoa(os.Getpid())), nil, 0o600); err != nil {
		panic(err)
	}
}

func (p *peer) next() (message object) {
	if len(p.waiting) == 0 {
		return p.read().(object)
	}
	message, p.waiting = p.waiting[0], p.waiting[1:]
	return message
}

// emit returns the task ids, unless the message says that none will come.
func (p *peer) emit(message object) any {
	message["command"] = "emit"
	for p.say(message); message["task"] == nil && message["need_task_ids"] == nil; {
		answer := p.read()
		if other, isCommand := answer.(object); isCommand {
			p.waiting = append(p.waiting, other)
		} else {
			return answer
		}
	}
	return nil
}

func bolt(process func(p *peer, tuple object)) func(*peer) {
	return func(p *peer) {
		for p.shake(); ; {
			if tuple := p.next(); tuple["stream"] == "__heartbeat" {
				p.say(object{"command": "sync"})
			} else {
				process(p, tuple)
			}
		}
	}
}

// firstTime is true once among all children that share a folder.
func firstTime() bool { return os.Mkdir("once", 0o700) == nil }

func hang() { time.Sleep(time.Hour) }

const (
	exception = "ValueError: no price\n  in record 7"
	traceback = "Traceback (most recent call last):\n  File \"b.py\", line 3\n" + exception + "\n"
)

// raising treats its first tuple as pystorm does one that raises.
func raising(then func()) func(*peer) {
	return bolt(func(p *peer, t object) {
		if !firstTime() {
			p.do("ack", t["id"])
			return
		}
		p.raise(t)
		then()
	})
}

var scripts = map[string]func(*peer){
	"echo": bolt(func(p *peer, t object) {
		tasks := p.emit(object{"anchors": t["id"], "tuple": t["tuple"]})
		p.emit(object{"anchors": []any{t["id"]}, "stream": "about", "task": 1, "tuple": []any{object{
			"tasks": tasks, "from": []any{t["comp"], t["stream"], t["task"]}, "conf": p.handshake["conf"], "context": p.handshake["context"],
		}}})
		p.say(object{"command": "log", "msg": "žluť", "level": 3})
		p.say(object{"command": "error", "msg": "not fatal"})
		p.say(object{"command": "metrics", "name": "seen", "params": 1})
		p.say(object{"command": "unheard of"})
		p.do("ack", t["id"])
	}),
	"acks":       bolt(func(p *peer, t object) { p.do("ack", t["id"]) }),
	"rejects":    bolt(func(p *peer, t object) { p.say(object{"command": "reject", "id": t["id"], "msg": "no such customer"}) }),
	"acks twice": bolt(func(p *peer, t object) { p.do("ack", t["id"]); p.do("ack", t["id"]) }),
	"emits late": bolt(func(p *peer, t object) {
		p.do("ack", t["id"])
		time.Sleep(100 * time.Millisecond) // long after the run could have ended
		p.emit(object{"anchors": t["id"], "tuple": t["tuple"]})
	}),
	"fails once": bolt(func(p *peer, t object) { p.do(map[bool]string{true: "fail", false: "ack"}[firstTime()], t["id"]) }),
	"dies once": bolt(func(p *peer, t object) {
		if firstTime() {
			fmt.Fprint(os.Stderr, "Traceback\nValueError: boom\n")
			os.Exit(3)
		}
		p.do("ack", t["id"])
	}),
	"hangs once": bolt(func(p *peer, t object) {
		if firstTime() {
			hang()
		}
		p.do("ack", t["id"])
	}),
	// It says nothing of its own for longer than its patience, behind a backlog.
	"busy": func(p *peer) {
		var held []any
		bolt(func(p *peer, t object) {
			time.Sleep(40 * time.Millisecond)
			if held = append(held, t["id"]); len(held) == 60 {
				for _, id := range held {
					p.do("ack", id)
				}
			}
		})(p)
	},
	"acks on ticks": func(p *peer) {
		var held []any
		ticks := 0
		bolt(func(p *peer, t object) {
			if held = append(held, t["id"]); t["stream"] == "__tick" && t["comp"] == "__system" && len(held) > ticks+1 {
				p.emit(object{"anchors": held, "tuple": t["tuple"], "need_task_ids": false})
				for _, id := range held {
					p.do("ack", id)
				}
				held, ticks = nil, 0
			} else if t["stream"] == "__tick" {
				ticks++
			}
		})(p)
	},
	"never syncs": func(p *peer) {
		for p.shake(); ; {
			if t := p.next(); t["stream"] != "__heartbeat" {
				p.do("ack", t["id"])
			}
		}
	},
	"prints":       bolt(func(*peer, object) { fmt.Println("debugging") }),
	"floods":       bolt(func(p *peer, _ object) { p.say(object{"command": "log", "msg": strings.Repeat("x", 33<<20)}) }),
	"too wide":     bolt(func(p *peer, _ object) { p.emit(object{"tuple": []int{1, 2}}) }),
	"wrong stream": bolt(func(p *peer, _ object) { p.emit(object{"tuple": []int{1}, "stream": "abut"}) }),
	"wrong id":     bolt(func(p *peer, t object) { p.do("fail", "42"); p.do("ack", t["id"]) }),
	"wrong anchor": bolt(func(p *peer, t object) {
		p.emit(object{"anchors": []any{"42", t["id"]}, "tuple": t["tuple"]})
		p.do("ack", t["id"])
	}),
	"acks heartbeats": func(p *peer) {
		for p.shake(); ; {
			p.do("ack", p.next()["id"])
		}
	},
	"raises and dies":  raising(func() { os.Exit(1) }),
	"raises and stays": raising(func() {}),
	"loses a thread": bolt(func(p *peer, t object) {
		if firstTime() {
			fmt.Fprint(os.Stderr, "Exception in thread writer:\n"+traceback)
			return
		}
		p.do("ack", t["id"])
	}),
	"logs an exception": bolt(func(p *peer, t object) { fmt.Fprint(os.Stderr, traceback); p.do("ack", t["id"]) }),
	"stays in next": func(p *peer) {
		for p.shake(); p.next()["command"] != "next"; {
			p.say(object{"command": "sync"})
		}
		for id := range 3 {
			p.emit(object{"id": id, "tuple": []int{id}})
		}
		hang()
	},
	"broken JSON":                bolt(func(*peer, object) { fmt.Print("{\"command\": secret}\nend\n") }),
	"mute":                       func(*peer) { hang() },
	"cannot start":               func(*peer) { fmt.Fprintln(os.Stderr, "secret"); os.Exit(1) },
	"lacks storm.py":             func(*peer) { fmt.Fprintln(os.Stderr, "ModuleNotFoundError: No module named 'storm'"); os.Exit(1) },
	"prints a secret":            bolt(func(*peer, object) { fmt.Println("secret") }),
	"emits no list":              bolt(func(p *peer, _ object) { p.emit(object{"tuple": "secret"}) }),
	"prints after its exception": bolt(func(*peer, object) { fmt.Fprint(os.Stderr, traceback+"secret\n"); os.Exit(1) }),
	"loses a thread oddly":       bolt(func(*peer, object) { fmt.Fprint(os.Stderr, "Exception in thread 1\nsecret\n"); os.Exit(1) }),
	"reports a backtrace":        bolt(func(p *peer, _ object) { p.say(object{"command": "error", "msg": "no price\nsecret.rb:3"}); os.Exit(1) }),
	"reports its tuple": bolt(func(p *peer, _ object) {
		p.say(object{"command": "error", "msg": "Python KeyError raised while processing Tuple secret\nNoneType: None"})
		os.Exit(1)
	}),
	"chatters": bolt(func(p *peer, t object) {
		n := t["tuple"].([]any)[1]
		fmt.Fprint(os.Stderr, strings.Repeat(strings.Repeat("e", 999)+"\n", 500))
		for range 10 {
			p.say(object{"command": "log", "msg": fmt.Sprint("turn ", n, ";", strings.Repeat("l", 50_000))})
		}
		p.do("ack", t["id"])
	}),
	"turns the text": bolt(func(p *peer, t object) {
		const text = "\x1b\u009b\u202e"
		fmt.Fprintln(os.Stderr, text)
		p.say(object{"command": "log", "msg": text})
		p.say(object{"command": "error", "msg": text})
		p.emit(object{"anchors": t["id"], "tuple": []any{text, 1}})
		p.do("ack", t["id"])
	}),
	"emits NaN": bolt(func(p *peer, t object) {
		fmt.Print(`{"command": "emit", "need_task_ids": false, "tuple": [NaN, [Infinity, -Infinity, "\"NaN"]]}`, "\nend\n")
		fmt.Print(`{"command": "metrics", "name": "mean", "params": NaN}`, "\nend\n")
		p.do("ack", t["id"])
	}),
	// It reads no JSON, which has no NaN, and logs each tuple as it came.
	"shows its input": func(p *peer) {
		for p.shake(); ; {
			switch line, err := p.in.ReadString('\n'); {
			case err != nil:
				os.Exit(0)
			case strings.Contains(line, "__heartbeat"):
				p.say(object{"command": "sync"})
			case line != "end\n":
				p.say(object{"command": "log", "msg": line})
			}
		}
	},
	"always dies": bolt(func(*peer, object) { os.Exit(1) }),
	"emits from ack": func(p *peer) {
		p.shake()
		for id := 0; ; p.say(object{"command": "sync"}) {
			if command := p.next()["command"]; command == "ack" || command == "next" && id == 0 {
				id++
				p.emit(object{"id": id, "tuple": []int{id}})
			}
		}
	},
	"fifty a turn": func(p *peer) {
		p.shake()
		for id := 0; ; p.say(object{"command": "sync"}) {
			for end := id + map[any]int{"next": 50}[p.next()["command"]]; id < end; id++ {
				p.emit(object{"id": id, "tuple": []int{id}})
			}
		}
	},

	// It replays from inside fail, and wants its ids back as it spelled them.
	"spout": func(p *peer) {
		ids, active := []any{"a", json.Number("9007199254740993"), object{"part": json.Number("1")}, nil}, false
		known := fmt.Sprintf("%#v", ids)
		for p.shake(); ; p.say(object{"command": "sync"}) {
			switch m := p.next(); m["command"] {
			case "activate":
				active = true
			case "next":
				for ; active && len(ids) > 0; ids = ids[1:] {
					p.emit(object{"id": ids[0], "tuple": []any{[]any{"žluť", 1, 1.5}}})
				}
			case "ack", "fail":
				if !strings.Contains(known, fmt.Sprintf("%#v", m["id"])) {
					panic(m)
				}
				if m["command"] == "fail" && p.handshake["conf"].(object)["forget"] == nil {
					p.emit(object{"id": m["id"], "tuple": []any{"again"}})
				}
			}
		}
	},
}
