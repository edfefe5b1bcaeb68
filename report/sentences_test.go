package report_test

import (
	"fmt"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
)

// These tests keep a finding from saying what its input does not show.

func TestSentencesAreTrueOfTheirInput(t *testing.T) {
	const callback = " main.(*Router).Left:30 example.org/ring.(*Ring).drop@v1 example.org/ring.(*Ring).run@v1"
	const members = "sync.(*RWMutex).RLock example.org/ring.(*Ring).Members@v1"
	for name, test := range map[string]struct {
		kind        graph.TaskKind
		tasks       []sketch.Tasks
		says, never string
	}{
		"no writer waits": {graph.Goroutine, []sketch.Tasks{
			{Wait: graph.WaitReadLock, IDs: "10-60", Age: 120, Frames: members + " main.owner:9" + inRequest},
			{Wait: graph.WaitReadLock, IDs: "2", Age: 120, Frames: members + callback},
		}, "its own caller holds", "while a writer waits"},
		"the sign of the victims is not the cause's": {graph.Goroutine, []sketch.Tasks{
			{Wait: graph.WaitSend, IDs: "10-60 | 10-120 | 10-180", Frames: "main.track:9" + inRequest},
			{Wait: graph.WaitSend, IDs: "2 | 2 | 2", Frames: "example.org/mq.(*Producer).fail@v1 example.org/mq.(*Producer).dispatch@v1"},
		}, "The library sends on a channel", "none that was seen twice"},
		"a short queue has a crowd behind it": {graph.Goroutine, []sketch.Tasks{
			{Wait: graph.WaitLock, IDs: "10-60", Age: 180, Frames: "sync.(*Mutex).Lock main.(*Servers).Get:10" + inRequest},
			{Wait: graph.WaitSelect, IDs: "2", Age: 180, Frames: "database/sql.(*DB).conn database/sql.(*DB).Ping main.(*Servers).Get:14" + inRequest},
			{Wait: graph.WaitNetwork, IDs: "3", Age: 180, Frames: "net.(*conn).Read database/sql.(*DB).queryDC database/sql.(*DB).Query main.scrape:50"},
		}, "51 requests wait", "native"},
		"a lock is named by its function once": {graph.Goroutine, []sketch.Tasks{
			{Wait: graph.WaitLock, IDs: "10-60", Frames: "sync.(*Mutex).Lock main.update:10" + inRequest},
		}, "a lock in main.update", "in main.update in main.update"},
		"a class without lines is no native code": {graph.PlatformThread, []sketch.Tasks{
			{Wait: graph.NoWait, IDs: "1 | 1 | 1", CPU: 10_000, Frames: "a.b.Join.test a.b.Join.next a.b.ShopServlet.doPost"},
		}, "computation", "native"},
		"a child process can be given a time-out": {graph.Goroutine, []sketch.Tasks{
			{Wait: graph.WaitSyscall, IDs: "1-20", Age: 180, Frames: "syscall.Syscall6 os.(*Process).Wait os/exec.(*Cmd).Wait main.hook:12"},
		}, "exec.CommandContext", "cannot interrupt"},
		"a log goes to a socket": {graph.Goroutine, []sketch.Tasks{
			{Wait: graph.WaitNetwork, IDs: "1", Age: 180, Frames: "net.(*conn).Write log/syslog.(*Writer).write log.(*Logger).Output main.serve:12"},
		}, "log server", "standard output"},
	} {
		t.Run(name, func(t *testing.T) {
			findings := analyze(sketch.Process(test.kind, test.tasks...)).Findings
			if len(findings) == 0 {
				t.Fatal("no finding")
			}
			f := findings[0]
			if text := fmt.Sprintln(f.Title, f.Doing, f.Why, f.So, f.Fix); !strings.Contains(text, test.says) || strings.Contains(text, test.never) {
				t.Errorf("want %q and never %q in\n%s", test.says, test.never, text)
			}
		})
	}
}
