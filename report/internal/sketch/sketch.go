// Package sketch draws small processes for tests, in shapes that real programs reach only by the luck of timing.
package sketch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
)

// Tasks are those at one stack.
type Tasks struct {
	Wait   graph.Wait
	Frames string // "function:line", innermost first; "function@v1" lies in a versioned Go module
	IDs    string // the ranges of ids in each snapshot: "1-5 9 | 1-20"
	Age    graph.Seconds
	Awaits graph.Address
	Holds  graph.Address // a lock that the dump says each holds
	Parent graph.TaskID
	Name   string     // the stem of their names
	Hold   graph.Hold // if it is not the usual one
	Flags  graph.Flags
	CPU    uint32 // the milliseconds that each uses from one snapshot to the next
}

// Gap is the time between two snapshots.
const Gap = 10 * time.Second

// Process draws a series of one kind of task.
func Process(kind graph.TaskKind, all ...Tasks) *graph.Process {
	family, hold, evidence := graph.JVM, graph.HoldsNothing, kind.AllListed()|graph.Identities|graph.WaitAges|graph.Creators
	switch kind {
	case graph.Goroutine:
		family = graph.Go
	case graph.PlatformThread:
		hold, evidence = graph.HoldsThread, evidence|graph.CPUTimes
	}
	p := graph.NewProcess(family)
	for moment := range strings.Count(all[0].IDs, "|") + 1 {
		b := graph.NewBuilder(evidence)
		b.Time = time.Unix(0, 0).Add(time.Duration(moment) * Gap)
		for _, tasks := range all {
			tasks.add(p.Symbols, b, graph.Shape{Kind: kind, Hold: cmp.Or(tasks.Hold, hold)}, moment)
		}
		p.Snapshots = append(p.Snapshots, b.Snapshot)
	}
	return p
}

func (t Tasks) add(symbols *graph.Symbols, b *graph.Builder, shape graph.Shape, moment int) {
	var frames []graph.FrameID
	for frame := range strings.FieldsSeq(t.Frames) {
		name, number, _ := strings.Cut(frame, ":")
		function, _, _ := strings.Cut(name, "@")
		line, _ := strconv.Atoi(number)
		frames = append(frames, symbols.InternFrame(symbols.InternString(function), symbols.InternString("File"+name[len(function):]), line))
	}
	shape.Stack, shape.Wait, shape.Flags = symbols.InternStack(frames), t.Wait, t.Flags
	for span := range strings.FieldsSeq(strings.Split(t.IDs, "|")[moment]) {
		var first, last graph.TaskID
		_, _ = fmt.Sscanf(span, "%d-%d", &first, &last) // A lone id has no last.
		for id := first; id <= max(first, last); id++ {
			task := graph.Task{ID: id, Group: b.Group(shape), Age: t.Age, Awaits: t.Awaits, Parent: t.Parent, CPUMillis: t.CPU * uint32(moment)}
			if t.Name != "" {
				task.Name = symbols.InternName(fmt.Append(nil, t.Name, id))
			}
			if index := b.AddTask(task); t.Holds != 0 {
				b.Holdings = append(b.Holdings, graph.Holding{Lock: t.Holds, Task: index})
			}
		}
	}
}

// Cohorts is [Process], sorted into cohorts.
func Cohorts(kind graph.TaskKind, all ...Tasks) *cohort.Process {
	p := Process(kind, all...)
	return cohort.New(p, callstack.NewReader(p, nil, nil), p.Snapshots)
}
