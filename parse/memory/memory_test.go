package memory

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
)

// sample was written by the release that brought version 1, and must open in every later one.
func sample(t testing.TB) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/version-1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestVersion1Opens(t *testing.T) {
	dumps, err := Read(bytes.NewReader(sample(t)))
	if err != nil || !Is(sample(t)) || len(dumps) != 1 || len(dumps[0].Problems) > 0 || dumps[0].Validate() != nil {
		t.Fatalf("got %v, %v", dumps, err)
	}
	p, now := dumps[0].Process, dumps[0].Newest()
	if p.Runtime.Version != "1.26.8" || p.Runtime.PID == 0 || now.Time.IsZero() || now.Total() != 49 || now.Partial {
		t.Errorf("got %+v with %d goroutines at %s", p.Runtime, now.Total(), now.Time)
	}
	in := func(function string) graph.TaskIndex {
		return graph.TaskIndex(slices.IndexFunc(now.Tasks, func(task graph.Task) bool {
			return slices.ContainsFunc(p.Symbols.Stack(now.Groups[task.Group].Stack), func(f graph.FrameID) bool { return p.Symbols.Function(f) == function })
		}))
	}
	holder, waiter, sender := in("main.(*ledger).post"), now.Tasks[in("main.(*ledger).balance")], in("main.submit")
	if claims := now.ClaimsOf(holder); len(claims) != 1 || claims[0].Resource != waiter.Awaits || claims[0].Basis != graph.DeferredUnlock || now.Groups[waiter.Group].Wait != graph.WaitLock {
		t.Errorf("the holder claims %+v, and the waiter is %+v", claims, waiter)
	}
	if socket, _ := now.SocketOf(holder); !strings.HasPrefix(p.Symbols.String(socket.Peer), "127.0.0.1:") || socket.Deadline {
		t.Errorf("the holder waits on %+v", socket)
	}
	if channels := now.ChannelsOf(sender); len(channels) != 1 || !channels[0].IsFull() || p.Symbols.Name(now.Tasks[sender].Name) != "route=/jobs, tenant=acme" {
		t.Errorf("the sender is %+v, and waits on %+v", now.Tasks[sender], channels)
	}
}

func TestDamage(t *testing.T) {
	whole := string(sample(t))
	lastLine := strings.LastIndex(strings.TrimSpace(whole), "\n") + 1
	for want, content := range map[string]string{
		"ends before its last goroutine": whole[:lastLine],
		"the line is damaged":            whole[:len(whole)-5],
		"that the file lacks":            whole[:lastLine] + `{"id":99,"stack":9999}`,
		"3 of the runtime's goroutines":  strings.Replace(whole, `"version":1,`, `"version":1,"lost":3,`, 1),
	} {
		dumps, err := Read(strings.NewReader(content))
		if err != nil || len(dumps[0].Problems) != 1 || !strings.Contains(dumps[0].Problems[0].Message, want) || !dumps[0].Newest().Partial || dumps[0].Newest().Total() < 48 {
			t.Errorf("want %q, got %+v, %v", want, dumps[0].Problems, err)
		}
	}
	if _, err := Read(strings.NewReader(strings.Replace(whole, `"version":1`, `"version":2`, 1))); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later version gives %v", err)
	}
	if dumps, err := Read(strings.NewReader(whole + whole)); err != nil || len(dumps) != 2 {
		t.Errorf("two files in one give %d dumps, %v", len(dumps), err)
	}
}

func TestAgesAreSecondsAndLabelsAnyBytes(t *testing.T) {
	file := &File{Stacks: []Stack{{State: "select"}}, Goroutines: []Goroutine{{ID: 1, Waited: 59}, {ID: 2, Waited: 179, Labels: "k=\xff\n"}}}
	dumps, err := Read(file.Reader())
	if err != nil {
		t.Fatal(err)
	}
	if now := dumps[0].Newest(); now.Partial || now.Tasks[0].Age != 59 || now.Tasks[1].Age != 179 || !now.Evidence.Has(graph.WaitAges) {
		t.Errorf("got %+v", now)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		dumps, _ := Read(bytes.NewReader(content))
		for _, dump := range dumps {
			if err := dump.Validate(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
