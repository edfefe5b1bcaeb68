package threads

import (
	"bytes"
	"math"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// schedulerFormat is the line that jcmd's Thread.vthread_scheduler prints.
var schedulerFormat = text.Format{
	Keywords: []string{schedulerKeyword},
	Opens:    func(line []byte) bool { return parseScheduler(bytes.TrimSpace(line)) != nil },
	New: func() text.Parser {
		return &schedulerParser{dumpBuilder: newDumpBuilder("vthread-scheduler")}
	},
}

const schedulerKeyword = "java.util.concurrent.ForkJoinPool@"

func parseScheduler(line []byte) *graph.Scheduler {
	if !hasPrefix(line, schedulerKeyword) {
		return nil
	}
	var numbers [4]int
	for i, field := range [...]string{" parallelism = ", " active = ", " tasks = ", " submissions = "} {
		number, rest, ok := text.Uint(after(line, field), 10)
		if !ok || len(rest) == 0 {
			return nil
		}
		numbers[i] = int(min(number, math.MaxInt32/2))
	}
	return &graph.Scheduler{Parallelism: numbers[0], Active: numbers[1], Queued: numbers[2] + numbers[3]}
}

type schedulerParser struct {
	dumpBuilder
	preamble preamble
}

// Take implements [text.Parser]. Of several lines about one process, the last is kept.
func (p *schedulerParser) Take(window []byte) int {
	line, length := text.Line(window)
	line = bytes.TrimSpace(line)
	if scheduler := parseScheduler(line); scheduler != nil {
		p.identify(p.preamble.pid, nil)
		p.dump.Scheduler, p.preamble = scheduler, preamble{}
	} else if !p.preamble.read(line) {
		return 0
	}
	return length
}

// Close implements [text.Parser].
func (p *schedulerParser) Close() []*graph.Dump { return p.close() }
