package graph_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
)

func stack(s *graph.Symbols, functions ...string) graph.StackID {
	var frames []graph.FrameID
	for line, function := range functions {
		frames = append(frames, s.InternFrame(s.InternString(function), s.InternString("a.go"), line+1))
	}
	return s.InternStack(frames)
}

func TestARepeatedStackHasOneIDAndAllocatesNothing(t *testing.T) {
	s := graph.NewSymbols()
	first, other := stack(s, "a", "b"), stack(s, "b", "a")
	if again := stack(s, "a", "b"); again != first || other == first || s.InternStack(nil) != 0 {
		t.Errorf("ids: %d, again %d, reversed %d", first, again, other)
	}
	frames, name := slices.Clone(s.Stack(first)), []byte("a")
	if n := testing.AllocsPerRun(10, func() { s.InternStack(frames); s.InternBytes(name) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestNamesComeBackAsTheyWere(t *testing.T) {
	s := graph.NewSymbols()
	for _, name := range []string{"", "main", "0", "worker-0", "worker-007", "00", "id-12345678901234567890", "x999999999"} {
		if got := s.Name(s.InternName([]byte(name))); got != name {
			t.Errorf("%q came back as %q", name, got)
		}
	}
	if s.InternName([]byte("w-1")).Stem != s.InternName([]byte("w-20")).Stem {
		t.Error("the workers of one pool have different stems")
	}
}

func TestStateSaysWhetherOthersAreBlocked(t *testing.T) {
	for shape, want := range map[graph.Shape]graph.State{
		{}:                          graph.UnknownState,
		{Wait: graph.NoWait}:        graph.Running,
		{Wait: graph.WaitScheduler}: graph.Runnable,
		{Wait: graph.WaitMonitor}:   graph.Blocked,
		{Wait: graph.WaitNetwork, Hold: graph.HoldsNothing}: graph.Waiting,
		{Wait: graph.WaitNetwork, Hold: graph.HoldsThread}:  graph.Waiting,
		{Wait: graph.WaitNetwork, Hold: graph.HoldsCarrier}: graph.Blocked,
	} {
		if got := shape.State(); got != want {
			t.Errorf("%v holding %v is %v, want %v", shape.Wait, shape.Hold, got, want)
		}
	}
}

func process(function, task string) *graph.Process {
	p, b := graph.NewProcess(graph.Go), graph.NewBuilder(graph.AllGoroutines)
	group := b.Group(graph.Shape{Stack: stack(p.Symbols, function, "main.main")})
	b.AddTask(graph.Task{ID: 1, Group: group, Name: p.Symbols.InternName([]byte(task))})
	p.Snapshots = append(p.Snapshots, b.Snapshot)
	return p
}

func TestAbsorbKeepsWhatIDsMeant(t *testing.T) {
	p := process("main.first", "one")
	if p.Evidence().Has(graph.Series) {
		t.Error("one snapshot is taken for a series")
	}
	p.Absorb(process("main.second", "two-2"))
	newest := p.Newest()
	function, name := p.Symbols.Function(p.Symbols.Stack(newest.Groups[0].Stack)[0]), p.Symbols.Name(newest.Tasks[0].Name)
	if err := p.Validate(); err != nil || function != "main.second" || name != "two-2" || !p.Evidence().Has(graph.Series) {
		t.Errorf("after Absorb: %s, %s, %v", function, name, err)
	}
}

func TestAbsorbKeepsAWaitsPeer(t *testing.T) {
	p, other := process("main.first", "one"), graph.NewProcess(graph.Go)
	other.Recordings = []*graph.Recording{{Waits: []graph.TimedWait{{WaitKey: graph.WaitKey{Peer: other.Symbols.InternString("db:5432")}}}}}
	p.Absorb(other)
	wait := &p.Recordings[0].Waits[0]
	if peer := p.Symbols.String(wait.Peer); peer != "db:5432" {
		t.Errorf("the peer is %q", peer)
	}
	if wait.Peer = 99; p.Validate() == nil {
		t.Error("a peer out of range is valid")
	}
}

func TestValidateFindsBrokenInvariants(t *testing.T) {
	for want, damage := range map[string]func(*graph.Snapshot){
		"task 0 has an id out of range":    func(s *graph.Snapshot) { s.Tasks[0].Group = 1 },
		"group 0 has an id out of range":   func(s *graph.Snapshot) { s.Groups[0].Stack = 99 },
		"repeats a shape":                  func(s *graph.Snapshot) { s.Groups = append(s.Groups, s.Groups[0]) },
		"counts 1 tasks and lists 2":       func(s *graph.Snapshot) { s.Tasks = append(s.Tasks, s.Tasks[0]) },
		"holding 0 has an id out of range": func(s *graph.Snapshot) { s.Holdings = []graph.Holding{{Task: 1}} },
	} {
		p := process("main.f", "")
		damage(p.Newest())
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATimelineLosesNoTimeAndStaysSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var parts [2]graph.Timeline
		var want, got time.Duration
		for i := range 50 {
			start, length := time.Unix(1e9, random.Int64N(1<<(20+random.IntN(25)))), time.Duration(random.Int64N(1<<random.IntN(36)))
			parts[i%2].Add(start, length)
			want += length
		}
		parts[0].Merge(parts[1])
		for _, busy := range parts[0].Busy {
			got += busy
		}
		if got != want || len(parts[0].Busy) > 64 {
			t.Fatalf("%d buckets hold %v, want %v", len(parts[0].Busy), got, want)
		}
	}
}

func TestReceiversComeBackByTask(t *testing.T) {
	early := []graph.Receiver{{Address: 1<<64 - 1, Task: 2, Frame: 1<<32 - 1}, {Address: 0, Task: 2, Frame: 0}, {Address: 0xc000010000, Task: 2, Frame: 7}}
	late := graph.Receiver{Address: 64, Task: 9, Frame: 3}
	var receivers graph.Receivers
	receivers.Add(late)
	receivers.Add(early...)
	if got := slices.Collect(receivers.All()); !slices.Equal(got, append(early, late)) || receivers.Len() != 4 {
		t.Errorf("all %d receivers are %v", receivers.Len(), got)
	}
	for task, want := range map[graph.TaskIndex][]graph.Receiver{0: nil, 2: early, 9: {late}, 10: nil} {
		if got := slices.Collect(receivers.Of(task)); !slices.Equal(got, want) {
			t.Errorf("task %d has %v, want %v", task, got, want)
		}
	}
	var moved graph.Receivers
	moved.AddChanged(&receivers, func(r *graph.Receiver) bool {
		r.Task++
		return r.Frame == 7
	})
	if got := slices.Collect(moved.All()); !slices.Equal(got, []graph.Receiver{{Address: 0xc000010000, Task: 3, Frame: 7}}) {
		t.Errorf("the changed receivers are %v", got)
	}
}

func TestCompactedSymbolsKeepTheirIDs(t *testing.T) {
	var compactor graph.Compactor
	for _, functions := range [][]string{{"main.a", "main.b"}, {"main.b", "main.c", "main.a"}} {
		p := graph.NewProcess(graph.Go)
		id := stack(p.Symbols, functions...)
		compactor.Compact(p)
		if top := p.Symbols.Function(p.Symbols.Stack(id)[0]); top != functions[0] {
			t.Errorf("the top of %v is now %s", functions, top)
		}
		if again, other := stack(p.Symbols, functions...), stack(p.Symbols, "main.z"); again != id || other != id+1 {
			t.Errorf("stack %d is now %d, and the next is %d", id, again, other)
		}
	}
}
