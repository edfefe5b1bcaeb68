package rules_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report"
)

// These tests draw shapes that real programs reach only by the luck of timing. Each has a near miss
// beside it, to show which part of the evidence the verdict rests on.

// A crowd is the tasks that are at one stack, as the ranges of ids in each snapshot: "1-5 9 | 1-20".
type crowd struct {
	wait   graph.Wait
	frames string // "function:line", innermost first
	ids    string
	age    graph.Seconds
	awaits graph.Address
	parent graph.TaskID
	pool   string     // the stem of the tasks' names
	hold   graph.Hold // if it is not the usual one
}

func draw(kind graph.TaskKind, crowds ...crowd) *graph.Process {
	family, hold := graph.JVM, graph.HoldsNothing
	switch kind {
	case graph.Goroutine:
		family = graph.Go
	case graph.PlatformThread:
		hold = graph.HoldsThread
	}
	p := graph.NewProcess(family)
	for moment := range strings.Count(crowds[0].ids, "|") + 1 {
		b := graph.NewBuilder(kind.Census() | graph.Identities | graph.WaitAges | graph.Creators)
		for _, c := range crowds {
			var frames []graph.FrameID
			for frame := range strings.FieldsSeq(c.frames) {
				function, number, _ := strings.Cut(frame, ":")
				line, _ := strconv.Atoi(number)
				frames = append(frames, p.Symbols.InternFrame(p.Symbols.InternString(function), p.Symbols.InternString("File"), line))
			}
			shape := graph.Shape{Stack: p.Symbols.InternStack(frames), Kind: kind, Wait: c.wait, Hold: cmp.Or(c.hold, hold)}
			for span := range strings.FieldsSeq(strings.Split(c.ids, "|")[moment]) {
				var first, last graph.TaskID
				_, _ = fmt.Sscanf(span, "%d-%d", &first, &last) // A lone id has no last.
				for id := first; id <= max(first, last); id++ {
					var name graph.Name
					if c.pool != "" {
						name = p.Symbols.InternName(fmt.Append(nil, c.pool, id))
					}
					b.AddTask(graph.Task{ID: id, Name: name, Group: b.Group(shape), Age: c.age, Awaits: c.awaits, Parent: c.parent})
				}
			}
		}
		p.Snapshots = append(p.Snapshots, b.Snapshot)
	}
	return p
}

// expect checks the alarms, each as "kind function".
func expect(t *testing.T, p *graph.Process, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{}).Findings {
		if f.Severity >= report.Warning {
			got = append(got, string(f.Kind)+" "+f.Site.Function)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFewHealthyCallsDoNotHideAPileOfHungOnes(t *testing.T) {
	calls := func(ids string) *graph.Process {
		return draw(graph.Goroutine, crowd{wait: graph.WaitSelect, ids: ids, frames: "net/http.(*persistConn).roundTrip main.forward:9 net/http.(*conn).serve"})
	}
	expect(t, calls("1-4 100-190 | 1-4 100-270 | 100-350"), "leak main.forward")
	expect(t, calls("100-190 | 200-290 | 300-390"))
}

func TestAPoolIsHeldByThoseWhoAskFromInsideAnotherMethod(t *testing.T) {
	const acquire = "com.zaxxer.hikari.util.ConcurrentBag.borrow com.zaxxer.hikari.pool.HikariPool.getConnection "
	pool := func(caller string) *graph.Process {
		return draw(graph.PlatformThread,
			crowd{wait: graph.WaitParked, ids: "1-30 | 1-30", frames: acquire + "a.b.Orders.list:9 a.b.Web.get:3"},
			crowd{wait: graph.WaitParked, ids: "31-37 | 31-37", frames: acquire + "a.b.Orders.audit:20 " + caller})
	}
	expect(t, pool("a.b.Orders.place:31 a.b.Web.post:5"), "deadlock a.b.Orders.audit")
	expect(t, pool("a.b.Web.post:5"), "saturation a.b.Orders.list")
}

func TestAnInlinedLineShowsAMutexTakenTwice(t *testing.T) {
	ledger := func(line string) *graph.Process {
		return draw(graph.Coroutine,
			crowd{wait: graph.WaitParked, ids: "2-40 | 2-80 | 2-120", frames: "a.b.Ledger.credit:70 a.b.Web$post$1.invokeSuspend:4"},
			crowd{wait: graph.WaitParked, ids: "1 | 1 | 1", frames: "a.b.Ledger.balance:" + line + " a.b.Ledger.settle:10 a.b.Web$put$1.invokeSuspend:8"})
	}
	expect(t, ledger("70"), "deadlock a.b.Ledger.balance")
	expect(t, ledger("25"), "leak a.b.Ledger.credit")
}

func TestCountAndAgeAloneAreNoFault(t *testing.T) {
	const day = 24 * 60 * 60
	expect(t, draw(graph.Goroutine,
		crowd{wait: graph.WaitNetwork, ids: "1-5000", age: day, frames: "net.(*conn).Read main.(*Client).listen:12"},
		crowd{wait: graph.WaitReceive, ids: "5001-9000", age: day, frames: "main.(*Pool).work:30"}))
}

func TestOneLongWaitForAMutexIsAFault(t *testing.T) {
	cache := func(age graph.Seconds) *graph.Process {
		return draw(graph.Goroutine,
			crowd{wait: graph.WaitLock, ids: "1", age: age, frames: "sync.(*Mutex).Lock main.(*Cache).Load:10"},
			crowd{wait: graph.WaitNetwork, ids: "2", age: age, frames: "net.(*conn).Read main.(*Cache).Load:14"})
	}
	expect(t, cache(600), "contention main.(*Cache).Load")
	expect(t, cache(0))
}

func TestGrowthThatLevelsOffIsWarmUp(t *testing.T) {
	workers := func(ids string) *graph.Process {
		return draw(graph.Goroutine, crowd{wait: graph.WaitSelect, ids: ids, frames: "main.(*Hub).watch:12"})
	}
	expect(t, workers("1-50 | 1-200 | 1-205"))
	expect(t, workers("1-50 | 1-200 | 1-350"), "leak main.(*Hub).watch")
}

func TestFollowersOfASharedCallBlameItsLeader(t *testing.T) {
	keys := func(leader string) *graph.Process {
		return draw(graph.Goroutine,
			crowd{wait: graph.WaitJoin, ids: "2-99", frames: "sync.(*WaitGroup).Wait main.(*Keys).Current:22"},
			crowd{wait: graph.WaitNetwork, ids: "1", frames: "net.(*conn).Read main.download:9 " + leader})
	}
	expect(t, keys("main.(*Keys).Current:22"), "contention main.download")
	expect(t, keys("main.refreshRates:30"))
}

func TestARarePairOnTwoLocksIsACycle(t *testing.T) {
	accounts := func(second graph.Address) *graph.Process {
		return draw(graph.VirtualThread,
			crowd{wait: graph.WaitLock, ids: "3-99", awaits: 0xa0, frames: "a.b.Account.balance:16"},
			crowd{wait: graph.WaitLock, ids: "1", awaits: 0xa0, frames: "a.b.Account.credit:9 a.b.Bank.transfer:29"},
			crowd{wait: graph.WaitLock, ids: "2", awaits: second, frames: "a.b.Account.credit:9 a.b.Bank.transfer:29"})
	}
	expect(t, accounts(0xb0), "deadlock a.b.Account.credit")
	expect(t, accounts(0xa0), "contention a.b.Account.balance")
}

func TestTheMainThreadIsNoHolderForSharingAClass(t *testing.T) {
	expect(t, draw(graph.PlatformThread,
		crowd{wait: graph.WaitReadLock, ids: "3-70", awaits: 0xa0, frames: "a.b.Registry.resolve:11"},
		crowd{wait: graph.WaitWriteLock, ids: "2", awaits: 0xa0, frames: "a.b.Registry.install:7 a.b.Registry.resolve:13"},
		crowd{wait: graph.WaitJoin, ids: "1", frames: "a.b.Server.await:70 a.b.Registry.main:20"},
	), "deadlock a.b.Registry.install")
}

func TestSendersLeakThoughTheirCreatorServesTheNextRequest(t *testing.T) {
	hedged := func(youngest graph.Seconds) *graph.Process {
		return draw(graph.Goroutine,
			crowd{wait: graph.WaitSend, ids: "2-50", age: 300, parent: 1, frames: "main.ask:13"},
			crowd{wait: graph.WaitSend, ids: "51-99", age: youngest, parent: 1, frames: "main.ask:13"},
			crowd{wait: graph.WaitSelect, ids: "1", frames: "main.hedge:22"})
	}
	expect(t, hedged(60), "leak main.ask")
	expect(t, hedged(300)) // They were started at once, as generators are.
}

func TestAQueueForAnUnknownPoolBlamesItsWorkers(t *testing.T) {
	const serve = " net/http.serverHandler.ServeHTTP"
	expect(t, draw(graph.Goroutine,
		crowd{wait: graph.WaitCondition, ids: "20-90", frames: "sync.(*Cond).Wait main.(*Thumbs).Render:15" + serve},
		crowd{wait: graph.WaitReceive, ids: "1-6", frames: "main.(*Thumbs).Render:19" + serve},
		crowd{wait: graph.WaitSyscall, ids: "11-16", frames: "syscall.Syscall6 main.convert:11 main.(*Thumbs).Render.func1:17"},
	), "saturation main.convert")
}

func TestCoroutinesQueueAtTheCallThatAFewAreIn(t *testing.T) {
	stock := func(line string) *graph.Process {
		return draw(graph.Coroutine,
			crowd{wait: graph.WaitParked, ids: "5-80", frames: "a.b.Stock.reserve:" + line},
			crowd{wait: graph.WaitNetwork, hold: graph.HoldsWorker, ids: "1-4", frames: "a.b.Stock.select:12 a.b.Stock$reserve$2.invokeSuspend:17 a.b.Stock.reserve:16"})
	}
	expect(t, stock("16"), "saturation a.b.Stock.select")
	expect(t, stock("15")) // They may be in the delay of a polling loop.
}

func TestCoroutineDeadlocksBesideAPile(t *testing.T) {
	beside := func(others ...string) *graph.Process {
		crowds := []crowd{{wait: graph.WaitParked, ids: "5-40 | 5-80 | 5-120", frames: "a.b.Carts.ask:12 a.b.Web$get$1.invokeSuspend:4"}}
		for i, frames := range others {
			crowds = append(crowds, crowd{wait: graph.WaitParked, ids: fmt.Sprintf("%d | %[1]d | %[1]d", i+1), frames: frames})
		}
		return draw(graph.Coroutine, crowds...)
	}
	expect(t, beside("a.b.Carts.ask:12 a.b.Carts.reprice:16"), "deadlock a.b.Carts.ask")
	expect(t, beside("a.b.Carts.buy:54", "a.b.Carts.refund:54"), "deadlock a.b.Carts.buy")
	expect(t, beside("a.b.Carts.ask:12 a.b.Jobs.nightly:16"), "leak a.b.Carts.ask")
}

func TestASlowCollectorHoldsUpTheEmitters(t *testing.T) {
	const collect = " kotlinx.coroutines.flow.SharedFlowImpl.collect$suspendImpl "
	expect(t, draw(graph.Coroutine,
		crowd{wait: graph.WaitParked, ids: "5-60 | 5-160", frames: "a.b.Events.publish:17"},
		crowd{wait: graph.WaitReceive, ids: "2-4 | 2-4", frames: collect + "a.b.Events$start$2.invokeSuspend:28"},
		crowd{wait: graph.WaitNetwork, hold: graph.HoldsWorker, ids: "1 | 1", frames: "a.b.Events.post:13" + collect + "a.b.Events$start$2.invokeSuspend:29"},
	), "saturation a.b.Events.post")
}

func TestALeakVerdictOnTheLastSnapshotKeepsTheTrend(t *testing.T) {
	p := draw(graph.Goroutine, crowd{wait: graph.WaitSend, ids: "1-10 | 1-20 | 1-30", frames: "main.send:5"})
	p.Newest().Groups[0].Flags |= graph.Leaked
	f := report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{}).Findings[0]
	if f.Basis != report.Proved || fmt.Sprint(f.Growth.Counts) != "[10 20 30]" {
		t.Errorf("%s, growing by %v", f.Basis, f.Growth)
	}
}

func TestTheSchedulersOwnAccountShowsABacklog(t *testing.T) {
	jvm := graph.NewProcess(graph.JVM)
	jvm.Scheduler = &graph.Scheduler{Parallelism: 4, Active: 4, Queued: 900}
	expect(t, jvm, "saturation ")
	jvm.Scheduler.Active = 3
	expect(t, jvm)
}

func TestAnInlinedLineShowsAMutexInOneDump(t *testing.T) {
	stock := func(line string) *graph.Process {
		return draw(graph.Coroutine,
			crowd{wait: graph.WaitParked, ids: "2-50", frames: "a.b.Stock.reserve:" + line},
			crowd{wait: graph.WaitNetwork, hold: graph.HoldsWorker, ids: "1", frames: "a.b.Stock.confirm:18 a.b.Stock.reserve:12"})
	}
	expect(t, stock("36"), "contention a.b.Stock.confirm")
	expect(t, stock("14")) // They may be in the delay of a polling loop.
}

func TestAFreshRequestDoesNotHoldAnOldLock(t *testing.T) {
	expect(t, draw(graph.Goroutine,
		crowd{wait: graph.WaitLock, ids: "1-5", age: 240, frames: "sync.(*Mutex).Lock main.(*Book).Redeem:14 main.recovery.func1:32"},
		crowd{wait: graph.WaitNetwork, ids: "9", frames: "net.(*conn).Read main.health:76 main.recovery.func1:32"},
	), "deadlock main.(*Book).Redeem")
}

func TestAnIdleLookingMethodIsNamedAsAPossibleHolder(t *testing.T) {
	p := draw(graph.Goroutine,
		crowd{wait: graph.WaitLock, ids: "2-40 | 2-60", frames: "sync.(*Mutex).Lock main.(*Cache).Get:16"},
		crowd{wait: graph.WaitReceive, ids: "1 | 1", frames: "main.(*Cache).Refresh:5"})
	f := report.Analyze(&graph.Incident{Processes: []*graph.Process{p}}, report.Options{}).Findings[0]
	if f.Kind != "deadlock" || !strings.Contains(f.Why[0], "Cache.Refresh (line 5)") {
		t.Errorf("%s: %q", f.Kind, f.Why)
	}
}

const (
	executorWorker = " java.util.concurrent.ThreadPoolExecutor.runWorker java.util.concurrent.ThreadPoolExecutor$Worker.run"
	tomcatWorker   = " org.apache.tomcat.util.threads.ThreadPoolExecutor.runWorker org.apache.tomcat.util.threads.ThreadPoolExecutor$Worker.run" +
		" org.apache.tomcat.util.threads.TaskThread$WrappingRunnable.run"
	joinsFuture = "java.util.concurrent.CompletableFuture.join "
)

func TestAFullServerPoolIsTheSymptomOfTheQueueInIt(t *testing.T) {
	expect(t, draw(graph.PlatformThread,
		crowd{wait: graph.WaitParked, ids: "1-34 | 7-40", pool: "http-", frames: "com.zaxxer.hikari.util.ConcurrentBag.borrow " +
			"com.zaxxer.hikari.pool.HikariPool.getConnection a.b.Checkout.place:16" + tomcatWorker},
		crowd{wait: graph.WaitNetwork, ids: "35-40 | 1-6", pool: "http-", frames: "a.b.Payments.authorize:9 a.b.Checkout.place:19" + tomcatWorker},
	), "saturation a.b.Payments.authorize")
}

func TestAPoolThatWaitsForAnotherDoesNotWaitForItself(t *testing.T) {
	expect(t, draw(graph.PlatformThread,
		crowd{wait: graph.WaitFuture, ids: "1-40 | 1-40", pool: "web-", frames: joinsFuture + "a.b.App.badge:19" + executorWorker},
		crowd{wait: graph.WaitNetwork, ids: "41-43 | 41-43", pool: "ForkJoinPool.commonPool-worker-",
			frames: "a.b.Profiles.lookup:16 java.util.concurrent.ForkJoinPool.runWorker java.util.concurrent.ForkJoinWorkerThread.run"},
	), "saturation a.b.Profiles.lookup")
	expect(t, draw(graph.PlatformThread,
		crowd{wait: graph.WaitFuture, ids: "1-50", pool: "http-", frames: "java.util.concurrent.FutureTask.get a.b.App.download:16" + tomcatWorker},
		crowd{wait: graph.WaitFuture, ids: "51-56", pool: "report-", frames: joinsFuture + "a.b.Builder.assemble:21 java.util.concurrent.FutureTask.run" + executorWorker},
	), "deadlock a.b.Builder.assemble")
}

func TestWritersToAnUnreadPipeAreSenders(t *testing.T) {
	archive := func(age graph.Seconds) *graph.Process {
		return draw(graph.Goroutine, crowd{wait: graph.WaitSelect, ids: "2-20", age: age, parent: 99, frames: "io.(*pipe).write main.archive:12"})
	}
	expect(t, archive(240), "leak main.archive")
	expect(t, archive(0))
}
