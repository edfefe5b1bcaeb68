package capture

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/parse"
)

// programData is what testdata/subject holds in its channels and on its stacks.
const programData = "CARDHOLDER-4417"

// A subject is a running testdata/subject.
type subject struct {
	*exec.Cmd
	pid     int
	orders  io.Writer
	answers *bufio.Reader
	facts   map[string]string
}

func buildSubject(executable string, environment []string, flags ...string) error {
	build := exec.Command("go", slices.Concat([]string{"build", "-C", "testdata/subject", "-buildvcs=false", "-o", executable}, flags)...)
	build.Env = append(os.Environ(), environment...)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

const stripped = "-ldflags=-s -w"

var plainSubject = sync.OnceValues(func() (string, error) {
	executable := filepath.Join(buildDir, "subject")
	return executable, buildSubject(executable, []string{"CGO_ENABLED=0"}, stripped)
})

func startPlainSubject(t testing.TB) *subject {
	t.Helper()
	executable, err := plainSubject()
	check(t, err)
	return startSubject(t, exec.Command(executable))
}

func startSubject(t testing.TB, command *exec.Cmd) *subject {
	t.Helper()
	s := launchSubject(t, command)
	s.settle(t)
	return s
}

func launchSubject(t testing.TB, command *exec.Cmd) *subject {
	t.Helper()
	orders, err := command.StdinPipe() // It closes, and so ends the program, even if the test is killed.
	check(t, err)
	answers, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	s := &subject{Cmd: command, pid: command.Process.Pid, orders: orders, answers: bufio.NewReader(answers)}
	line, err := s.answers.ReadBytes('\n')
	check(t, err)
	check(t, json.Unmarshal(line, &s.facts))
	return s
}

// settle returns once all goroutines wait but the one that dumps, and the socket that one floods is full.
func (s *subject) settle(t testing.TB) {
	t.Helper()
	for last, deadline := "", time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		dump := s.order(t, "dump")
		_, others, _ := strings.Cut(dump, "\n\n")
		if others == last && !strings.Contains(others, "[runn") {
			return
		} else if last = others; time.Now().After(deadline) {
			t.Fatalf("the subject does not settle:\n%s", dump)
		}
	}
}

// order returns what the subject prints for an order.
func (s *subject) order(t testing.TB, order string) string {
	t.Helper()
	_, err := fmt.Fprintln(s.orders, order)
	check(t, err)
	var answer strings.Builder
	for {
		line, err := s.answers.ReadString('\n')
		if check(t, err); line == "done\n" {
			s.awaitReading(t)
			return answer.String()
		}
		answer.WriteString(line)
	}
}

// awaitReading returns once the main goroutine is back in the read of its next order.
func (s *subject) awaitReading(t testing.TB) {
	t.Helper()
	const readOfStdin = "0 0x0 "
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		calls, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/syscall", s.pid))
		for _, path := range calls {
			if call, _ := os.ReadFile(path); strings.HasPrefix(string(call), readOfStdin) {
				return
			}
		}
	}
	t.Fatal("the subject does not read its input")
}

// readTarget takes one snapshot.
func readTarget(t *testing.T, target Target) *graph.Process {
	t.Helper()
	incident, err := Read(t.Context(), []Target{target}, quick(1))
	check(t, err)
	return onlyProcess(t, incident)
}

func readText(t *testing.T, dump string) *graph.Process {
	t.Helper()
	incident, err := parse.Reader(t.Context(), "dump", strings.NewReader(dump))
	check(t, err)
	return onlyProcess(t, incident)
}

func onlyProcess(t *testing.T, incident *graph.Incident) *graph.Process {
	t.Helper()
	if len(incident.Processes) != 1 || incident.Inputs[0].Status != graph.OK {
		t.Fatalf("got %d processes from %+v", len(incident.Processes), incident.Inputs)
	}
	check(t, incident.Processes[0].Validate())
	return incident.Processes[0]
}

// tracebackFrames is the frames that a traceback prints at each end of a deep stack.
const tracebackFrames = 50

// outlines returns, by id, all that a traceback says of each goroutine.
func outlines(p *graph.Process) map[graph.TaskID]string {
	all := map[graph.TaskID]string{}
	for _, task := range p.Newest().Tasks {
		shape := p.Newest().Groups[task.Group].Shape
		frames := p.Symbols.Stack(shape.Stack)
		if len(frames) > 2*tracebackFrames {
			frames = slices.Concat(frames[:tracebackFrames], frames[len(frames)-tracebackFrames:])
		}
		text := fmt.Sprintf("waits on %s, holds %s, started by %d", shape.Wait, shape.Hold, task.Parent)
		for _, frame := range slices.Concat(frames, p.Symbols.Stack(shape.Creator)) {
			text += fmt.Sprintf("\n\t%v", p.Symbols.Frame(frame))
		}
		all[task.ID] = text
	}
	return all
}

// wantAsInText compares what was read of a subject with the subject's own dump, which its main goroutine writes.
func wantAsInText(t *testing.T, p *graph.Process, dump string) {
	t.Helper()
	got, want := outlines(p), outlines(readText(t, dump))
	if !strings.Contains(got[1], "main.obey") {
		t.Errorf("the main goroutine %s", got[1])
	}
	if got[1] = want[1]; len(got) != len(want) {
		t.Errorf("got goroutines %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for id := range want {
		if got[id] != want[id] {
			t.Errorf("goroutine %d %s\nbut in the text it %s", id, got[id], want[id])
		}
	}
}

// factsIn returns the facts of the first goroutine that is in a function of package main.
func factsIn(p *graph.Process, function string) string {
	now := p.Newest()
	for i, task := range now.Tasks {
		frames := p.Symbols.Stack(now.Groups[task.Group].Stack)
		if !slices.ContainsFunc(frames, func(f graph.FrameID) bool { return p.Symbols.Function(f) == "main."+function }) {
			continue
		}
		text := fmt.Sprintf("frames %d; awaits %#x; labels %s;", len(frames), task.Awaits, p.Symbols.Name(task.Name))
		for _, c := range now.ChannelsOf(graph.TaskIndex(i)) {
			text += fmt.Sprintf(" chan %s %d/%d timer=%t senders=%t;", p.Symbols.String(c.Element), c.Length, c.Capacity, c.Timer, c.Senders)
		}
		if s, ok := now.SocketOf(graph.TaskIndex(i)); ok {
			text += fmt.Sprintf(" socket deadline=%t writing=%t indirect=%t; peer %s inbound=%t unsent=%t;",
				s.Deadline, s.Writing, s.Indirect, p.Symbols.String(s.Peer), s.Inbound, s.Unsent > 0)
		}
		for _, c := range now.ClaimsOf(graph.TaskIndex(i)) {
			text += fmt.Sprintf(" claims %#x by %s in %s confirmed=%t;", c.Resource, c.Basis, p.Symbols.Function(c.Frame), c.Confirmed)
		}
		return text
	}
	return "no such goroutine"
}

func wantFact(t *testing.T, p *graph.Process, function, fact string) {
	t.Helper()
	fact, denied := strings.CutPrefix(fact, "no ")
	if got := factsIn(p, function); strings.Contains(got, fact) == denied || got == "no such goroutine" {
		t.Errorf("%s has %s\nwant %q: %t", function, got, fact, !denied)
	}
}

// wantFacts checks what a traceback lacks against what the subject has said of itself.
func (s *subject) wantFacts(t *testing.T, p *graph.Process) {
	t.Helper()
	for _, want := range [][2]string{
		{"(*ledger).balance", "awaits " + s.facts["mu"]},
		{"(*ledger).post", "claims " + s.facts["mu"] + " by Unlock in main.(*ledger).post"},
		{"releasedAlready", "no claims"},
		{"(*ledger).reindex", "awaits " + s.facts["index"]},
		{"(*ledger).lookUp", "awaits " + s.facts["index"]},
		{"(*ledger).scan", "claims " + s.facts["index"] + " by RUnlock in main.(*ledger).scan"},
		{"holdByHand", "claims " + s.facts["byHand"] + " by variable"},
		{"holdGlobal", "claims " + s.facts["global"] + " by Unlock"},
		{"awaitCondition", "no claims"},
		{"transfer", "by Unlock in main.transfer confirmed=true"},
		{"join", "awaits " + s.facts["group"]},
		{"work", "claims " + s.facts["group"] + " by Done"},
		{"work", "claims " + s.facts["jobs"] + " by variable"},
		{"submit", "awaits " + s.facts["jobs"] + "; labels route=/jobs, tenant=acme; chan string 3/3 timer=false senders=true;"},
		{"choose[...]", "chan float64 0/0 timer=false senders=false"},
		{"offer", "chan uint16 0/0 timer=false senders=true"},
		{"choose[...]", fmt.Sprintf("chan time.Time 0/1 timer=%t", p.Runtime.Version >= "1.23")},
		{"descend", "frames 301;"},
		{"(*ledger).post", "socket deadline=false writing=false indirect=false"},
		{"readPatiently", "socket deadline=true writing=false"},
		{"flood", "socket deadline=false writing=true"},
		{"(*client).call", "indirect=true"},
	} {
		wantFact(t, p, want[0], want[1])
	}
}

// wantLive reads a subject from its memory, and checks all of that.
func (s *subject) wantLive(t *testing.T) *graph.Process {
	t.Helper()
	p := readTarget(t, pidTarget(t, s.pid))
	wantAsInText(t, p, s.order(t, "dump"))
	s.wantFacts(t, p)
	wantFact(t, p, "(*ledger).post", "peer "+s.facts["peer"]+" inbound=false unsent=false")
	wantFact(t, p, "(*client).call", "peer "+s.facts["peer"])
	wantFact(t, p, "flood", "peer "+s.facts["peer"]+" inbound=false unsent=true")
	wantFact(t, p, "readPatiently", "inbound=true")
	return p
}

func coreTarget(t *testing.T, core, executable string) Target {
	t.Helper()
	targets, rest, err := Cores([]string{core, executable})
	if check(t, err); len(targets) != 1 || len(rest) != 0 {
		t.Fatalf("got cores %v and other files %v", targets, rest)
	}
	return targets[0]
}
