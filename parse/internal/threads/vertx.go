package threads

import (
	"bytes"
	"regexp"
	"sync"
	"time"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/stamp"
	"taskdump/parse/internal/text"
)

// vertxFormat is the warning that Vert.x logs about once a second while one of its threads is
// blocked. After some seconds the thread's stack follows, as that of an exception.
var vertxFormat = text.Format{
	Keywords: []string{vertxKeyword},
	Opens: func(line []byte) bool {
		_, ok := parseWarning(line)
		return ok
	},
	Syntax: []*rejoin.Syntax{vertxSyntax, java.FrameSyntax},
	New: func() text.Parser {
		p := &vertxParser{}
		p.init("vertx-blocked-thread", '[', p.line)
		return p
	},
}

const vertxKeyword = " has been blocked for "

type warning struct {
	id     graph.TaskID
	name   []byte
	millis uint64
}

// parseWarning reads "Thread Thread[#31,name,5,main] has been blocked for 2406 ms, time limit is ...".
// Whatever the logger has put before it may still be there.
func parseWarning(line []byte) (w warning, ok bool) {
	front, rest, _ := bytes.Cut(line, []byte(vertxKeyword))
	if w.millis, rest, ok = text.Uint(rest, 10); !ok || !hasPrefix(rest, " ms") {
		return w, false
	}
	if open := bytes.LastIndex(front, []byte("Thread[")); open >= 0 && front[len(front)-1] == ']' {
		w.name = front[open+len("Thread[") : len(front)-1]
		for range 2 { // The priority and the group follow the name.
			if comma := bytes.LastIndexByte(w.name, ','); comma >= 0 {
				w.name = w.name[:comma]
			}
		}
		if digits, numbered := cutPrefix(w.name, "#"); numbered {
			w.id, w.name = decimalID(digits), after(digits, ",")
		}
	} else if open := bytes.LastIndex(front, []byte("Thread ")); open >= 0 && hasPrefix(rest, " ms, time limit") {
		w.name = front[open+len("Thread "):]
	}
	if w.id == 0 {
		w.id = nameID(w.name, 0, 0)
	}
	return w, len(w.name) > 0
}

type vertxParser struct {
	listing
	warned  map[graph.TaskID]bool // the threads of the open snapshot
	checked time.Time             // when they were logged; it can lack a date
	clock   []byte
}

// sameCheck is how far apart the warnings of one round of the checker can be logged.
const sameCheck = 500 * time.Millisecond

func (p *vertxParser) line(line []byte) bool {
	w, ok := parseWarning(line)
	if !ok {
		if ok = p.inThread && bytes.Contains(line, []byte("VertxException: Thread blocked")); ok {
			p.scanner.Begin()
		}
		return ok
	}
	at, dated := p.timeOf(line)
	if p.snapshot == nil || p.warned[w.id] || at.Sub(p.checked).Abs() > sameCheck {
		p.endDump(p.add, "")
		p.begin(graph.WaitAges, time.Time{})
		if p.warned, p.checked = map[graph.TaskID]bool{}, at; dated {
			p.snapshot.Time = at
		}
	} else if at.IsZero() {
		java.LoseOnce(p.dump, "the warnings have no times, so threads that are shown together may have been blocked at different times")
	}
	p.endThread(p.add)
	p.warned[w.id] = true
	p.beginThread(w.id, w.name, graph.PlatformThread)
	p.thread.Age = graph.Seconds(max(clamp(w.millis/1000), 1))
	return true
}

// LoggedAt implements [text.TimedParser].
func (p *vertxParser) LoggedAt(clock []byte) { p.clock = clock }

var timeOfDay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d\d:\d\d:\d\d([.,]\d+)?`) })

// timeOf returns when a warning was logged, or zero. Many loggers print no date by default.
func (p *vertxParser) timeOf(line []byte) (at time.Time, dated bool) {
	_, start, _ := stamp.Find(string(line)) // A line number or a level can come before the time.
	if at, _, dated = java.Time(line[start:]); dated {
		return at, true
	}
	if at, _, _ = stamp.Find(string(p.clock)); !at.IsZero() {
		return at, true
	}
	at, _ = time.Parse(time.TimeOnly, string(timeOfDay().Find(line))) // It is zero if there is none.
	return at, false
}

// Take implements [text.Parser].
func (p *vertxParser) Take(window []byte) int { return p.scanner.Take(window) }

// Close implements [text.Parser].
func (p *vertxParser) Close() []*graph.Dump {
	p.endDump(p.add, "")
	return p.close()
}
