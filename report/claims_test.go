package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
	"taskdump/report/rules"
)

// fromMemory draws goroutines as a read of memory gives them. Each claim is of the goroutine whose id is in its
// Task, and of the frame that is as deep as its Frame says.
func fromMemory(claims []graph.Claim, tasks ...sketch.Tasks) *graph.Process {
	p := sketch.Process(graph.Goroutine, tasks...)
	for _, now := range p.Snapshots {
		now.Evidence |= graph.WaitTargets
		for i, task := range now.Tasks {
			for _, claim := range claims {
				if graph.TaskID(claim.Task) == task.ID {
					claim.Task, claim.Frame = graph.TaskIndex(i), p.Symbols.Stack(now.Groups[task.Group].Stack)[claim.Frame]
					now.Claims = append(now.Claims, claim)
				}
			}
		}
	}
	return p
}

func alarms(p *graph.Process) []Finding {
	found := Analyze(&graph.Incident{Processes: []*graph.Process{p}}, Options{}).Findings
	return slices.DeleteFunc(found, func(f Finding) bool { return f.Severity < rules.Warning })
}

func TestClaimsNameTheHolder(t *testing.T) {
	const lock = 0xa0
	tasks := []sketch.Tasks{
		{Wait: graph.WaitLock, IDs: "10-60", Awaits: lock, Age: 180, Frames: "shop/cart.(*Store).Get:12"},
		{Wait: graph.WaitNetwork, IDs: "1", Age: 180, Frames: "net.(*conn).Read:1 shop/cart.warm:80"},
		{Wait: graph.WaitNetwork, IDs: "2", Age: 180, Frames: "net.(*conn).Read:1 shop/audit.send:31 shop/audit.Flush:20"},
	}
	unlock := func(id graph.TaskIndex) graph.Claim {
		return graph.Claim{Resource: lock, Task: id, Frame: 1, Basis: graph.DeferredUnlock}
	}
	for name, c := range map[string]struct {
		claims      []graph.Claim
		site, basis string
	}{
		"no claim":            {nil, "shop/cart.(*Store).Get", "no holder"},
		"a deferred Unlock":   {[]graph.Claim{unlock(2)}, "shop/audit.send", "deferred the release"},
		"a variable":          {[]graph.Claim{{Resource: lock, Task: 2, Frame: 1}}, "shop/audit.send", "a variable"},
		"another lock's":      {[]graph.Claim{{Resource: 0xb0, Task: 2, Frame: 1, Basis: graph.DeferredUnlock}}, "shop/cart.(*Store).Get", "no holder"},
		"two deferred Unlock": {[]graph.Claim{unlock(1), unlock(2)}, "shop/", "a variable"},
	} {
		found := alarms(fromMemory(c.claims, tasks...))
		if len(found) == 0 || !strings.HasPrefix(found[0].Site.Function, c.site) || !strings.Contains(strings.Join(found[0].Why, ";"), c.basis) || found[0].Basis != Inferred {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestCycleOfClaimsNeedsASecondRead(t *testing.T) {
	for _, confirmed := range []bool{true, false} {
		found := alarms(fromMemory(
			[]graph.Claim{
				{Resource: 0xa0, Task: 1, Basis: graph.DeferredUnlock, Confirmed: true},
				{Resource: 0xb0, Task: 2, Basis: graph.DeferredUnlock, Confirmed: confirmed},
			},
			sketch.Tasks{Wait: graph.WaitLock, IDs: "1", Awaits: 0xb0, Frames: "shop/cart.(*Store).Move:12"},
			sketch.Tasks{Wait: graph.WaitLock, IDs: "2", Awaits: 0xa0, Frames: "shop/stock.(*Shelf).Take:40"}))
		if critical := len(found) == 1 && found[0].Severity == rules.Critical && found[0].Basis == Inferred; critical != confirmed || !confirmed && len(found) > 0 {
			t.Errorf("confirmed=%t: got %+v", confirmed, found)
		}
	}
}

// A function that has deferred its Unlock may still let go for a while, and then queue like any other.
func TestTakingALockBackIsNoDeadlock(t *testing.T) {
	for frame, deadlock := range []bool{false, true} {
		found := alarms(fromMemory(
			[]graph.Claim{{Resource: 0xa0, Task: 1, Frame: graph.FrameID(frame), Basis: graph.DeferredUnlock, Confirmed: true}},
			sketch.Tasks{Wait: graph.WaitLock, IDs: "1", Awaits: 0xa0, Frames: "shop/cart.reload:12 shop/web.Show:30"}))
		if (len(found) > 0) != deadlock {
			t.Errorf("deferred at depth %d: got %+v", frame, found)
		}
	}
}

func TestASelectOnOtherChannelsIsAnotherWait(t *testing.T) {
	calls := func(anew graph.Address) *graph.Process {
		p := fromMemory(nil, sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-12 | 1-20 | 1-30", Frames: "net/http.(*persistConn).roundTrip main.confirm:19 main.work:34"})
		for moment, now := range p.Snapshots {
			for task := range now.Tasks {
				for channel := range graph.Address(3) {
					address := 0x1000*graph.Address(task+1) + channel
					if channel < anew {
						address += 0x10 * graph.Address(moment)
					}
					now.Channels = append(now.Channels, graph.ChannelWait{Address: address, Task: graph.TaskIndex(task)})
				}
			}
		}
		return p
	}
	if same, others := alarms(calls(1)), alarms(calls(2)); len(same) != 1 || len(others) != 0 {
		t.Errorf("got %+v with one new channel, and %+v with two", same, others)
	}
}

func TestAFewSubtasksAtWorkDoNotExplainManyThatRest(t *testing.T) {
	tasks := []sketch.Tasks{{Wait: graph.WaitSelect, IDs: "900", Parent: 1, Frames: "lib.io/mux.(*Stream).Write@v1:4 main.pipe:21"}}
	claims := []graph.Claim{{Resource: 0x10, Task: 900, Frame: 1, Basis: graph.DeferredDone}}
	for id := range graph.TaskID(40) {
		group := graph.Address(0x10 * (id + 1))
		tasks = append(tasks,
			sketch.Tasks{Wait: graph.WaitJoin, IDs: fmt.Sprint(id + 1), Awaits: group, Age: 240, Frames: "main.forward:36 net/http.HandlerFunc.ServeHTTP net/http.(*conn).serve"},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: fmt.Sprint(id + 101), Parent: id + 1, Age: 240, Frames: "net.(*conn).Read main.pipe:21"})
		claims = append(claims, graph.Claim{Resource: group, Task: graph.TaskIndex(id + 101), Frame: 1, Basis: graph.DeferredDone})
	}
	if found := alarms(fromMemory(claims, tasks...)); len(found) != 1 || found[0].Kind != rules.Leak || !strings.Contains(found[0].Fix, "give the read a deadline") {
		t.Errorf("got %+v", found)
	}
}
