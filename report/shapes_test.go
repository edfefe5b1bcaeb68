package report_test

import (
	"fmt"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/sketch"
)

// These tests draw shapes that real programs reach only by the luck of timing. Each has a near miss
// beside it, to show which part of the evidence the verdict rests on.

// expect checks the alarms, each as "kind function".
func expect(t *testing.T, p *graph.Process, want ...string) {
	t.Helper()
	var got []string
	for _, f := range analyze(p).Findings {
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
		return sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: ids, Frames: "net/http.(*persistConn).roundTrip main.forward:9 net/http.(*conn).serve"})
	}
	expect(t, calls("1-4 100-190 | 1-4 100-270 | 100-350"), "leak main.forward")
	expect(t, calls("100-190 | 200-290 | 300-390"))
}

func TestAPoolIsHeldByThoseWhoAskFromInsideAnotherMethod(t *testing.T) {
	const acquire = "com.zaxxer.hikari.util.ConcurrentBag.borrow com.zaxxer.hikari.pool.HikariPool.getConnection "
	pool := func(caller string) *graph.Process {
		return sketch.Process(graph.PlatformThread,
			sketch.Tasks{Wait: graph.WaitParked, IDs: "1-30 | 1-30", Frames: acquire + "a.b.Orders.list:9 a.b.Web.get:3"},
			sketch.Tasks{Wait: graph.WaitParked, IDs: "31-37 | 31-37", Frames: acquire + "a.b.Orders.audit:20 " + caller})
	}
	expect(t, pool("a.b.Orders.place:31 a.b.Web.post:5"), "deadlock a.b.Orders.audit")
	expect(t, pool("a.b.Web.post:5"), "saturation a.b.Orders.list")
}

func TestAnInlinedLineShowsAMutexTakenTwice(t *testing.T) {
	ledger := func(line string) *graph.Process {
		return sketch.Process(graph.Coroutine,
			sketch.Tasks{Wait: graph.WaitParked, IDs: "2-40 | 2-80 | 2-120", Frames: "a.b.Ledger.credit:70 a.b.Web$post$1.invokeSuspend:4"},
			sketch.Tasks{Wait: graph.WaitParked, IDs: "1 | 1 | 1", Frames: "a.b.Ledger.balance:" + line + " a.b.Ledger.settle:10 a.b.Web$put$1.invokeSuspend:8"})
	}
	expect(t, ledger("70"), "deadlock a.b.Ledger.balance")
	expect(t, ledger("25"), "leak a.b.Ledger.credit")
}

func TestCountAndAgeAloneAreNoFault(t *testing.T) {
	const day = 24 * 60 * 60
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-5000", Age: day, Frames: "net.(*conn).Read main.(*Client).listen:12"},
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "5001-9000", Age: day, Frames: "main.(*Pool).work:30"}))
}

func TestOneLongWaitForAMutexIsAFault(t *testing.T) {
	cache := func(age graph.Seconds) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitLock, IDs: "1", Age: age, Frames: "sync.(*Mutex).Lock main.(*Cache).Load:10"},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "2", Age: age, Frames: "net.(*conn).Read main.(*Cache).Load:14"})
	}
	expect(t, cache(600), "contention main.(*Cache).Load")
	expect(t, cache(0))
}

func TestThoseJustWokenFromAWaitDoNotHoldUpTheRest(t *testing.T) {
	const job = " main.(*job).acquire:41 github.com/oklog/run.(*Group).Run.func1@v1.2.0:38"
	renewals := func(running string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "100-163 | 200-261 | 300-353", Frames: "main.(*job).renew:45" + job},
			sketch.Tasks{Wait: graph.WaitScheduler, IDs: " | | 354-355", Frames: running + job})
	}
	for running, holds := range map[string]bool{"main.(*job).renew:45": false, "main.(*job).sign:70 main.(*job).renew:49": true} {
		if title := analyze(renewals(running)).Findings[0].Title; strings.Contains(title, "2 goroutines") != holds {
			t.Errorf("%s: %s", running, title)
		}
	}
}

func TestAClosureDoesNotDoWhatItsMakerIsNamedFor(t *testing.T) {
	renewals := func(caller string) *graph.Process {
		return sketch.Process(graph.Goroutine, sketch.Tasks{
			Wait: graph.WaitSelect, IDs: "100-153 | 200-254 | 300-356",
			Frames: "main.(*job).renew:45 main.(*job).withLease.func1:41 " + caller + " github.com/oklog/run.(*Group).Run.func1@v1.2.0:38",
		})
	}
	expect(t, renewals(""))
	expect(t, renewals("main.(*job).withLease:42"), "saturation main.(*job).renew")
}

func TestGrowthThatLevelsOffIsWarmUp(t *testing.T) {
	workers := func(ids string) *graph.Process {
		return sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: ids, Frames: "main.(*Hub).watch:12"})
	}
	expect(t, workers("1-50 | 1-200 | 1-205"))
	expect(t, workers("1-50 | 1-200 | 1-350"), "leak main.(*Hub).watch")
}

func TestFollowersOfASharedCallBlameItsLeader(t *testing.T) {
	keys := func(leader string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitJoin, IDs: "2-99", Frames: "sync.(*WaitGroup).Wait main.(*Keys).Current:22"},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1", Frames: "net.(*conn).Read main.download:9 " + leader})
	}
	expect(t, keys("main.(*Keys).Current:22"), "contention main.download")
	expect(t, keys("main.refreshRates:30"))
}

func TestARarePairOnTwoLocksIsACycle(t *testing.T) {
	accounts := func(second graph.Address) *graph.Process {
		return sketch.Process(graph.VirtualThread,
			sketch.Tasks{Wait: graph.WaitLock, IDs: "3-99", Awaits: 0xa0, Frames: "a.b.Account.balance:16"},
			sketch.Tasks{Wait: graph.WaitLock, IDs: "1", Awaits: 0xa0, Frames: "a.b.Account.credit:9 a.b.Bank.transfer:29"},
			sketch.Tasks{Wait: graph.WaitLock, IDs: "2", Awaits: second, Frames: "a.b.Account.credit:9 a.b.Bank.transfer:29"})
	}
	expect(t, accounts(0xb0), "deadlock a.b.Account.credit")
	expect(t, accounts(0xa0), "contention a.b.Account.balance")
}

func TestTheMainThreadIsNoHolderForSharingAClass(t *testing.T) {
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitReadLock, IDs: "3-70", Awaits: 0xa0, Frames: "a.b.Registry.resolve:11"},
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "2", Awaits: 0xa0, Frames: "a.b.Registry.install:7 a.b.Registry.resolve:13"},
		sketch.Tasks{Wait: graph.WaitJoin, IDs: "1", Frames: "a.b.Server.await:70 a.b.Registry.main:20"},
	), "deadlock a.b.Registry.install")
}

func TestSendersLeakThoughTheirCreatorServesTheNextRequest(t *testing.T) {
	hedged := func(youngest graph.Seconds) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSend, IDs: "2-50", Age: 300, Parent: 1, Frames: "main.ask:13"},
			sketch.Tasks{Wait: graph.WaitSend, IDs: "51-99", Age: youngest, Parent: 1, Frames: "main.ask:13"},
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "1", Frames: "main.hedge:22"})
	}
	expect(t, hedged(60), "leak main.ask")
	expect(t, hedged(300)) // They were started at once, as generators are.
}

func TestAQueueForAnUnknownPoolBlamesItsWorkers(t *testing.T) {
	const serve = " net/http.serverHandler.ServeHTTP"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "20-90", Frames: "sync.(*Cond).Wait main.(*Thumbs).Render:15" + serve},
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "1-6", Frames: "main.(*Thumbs).Render:19" + serve},
		sketch.Tasks{Wait: graph.WaitSyscall, IDs: "11-16", Frames: "syscall.Syscall6 main.convert:11 main.(*Thumbs).Render.func1:17"},
	), "saturation main.convert")
}

func TestCoroutinesQueueAtTheCallThatAFewAreIn(t *testing.T) {
	stock := func(line string) *graph.Process {
		return sketch.Process(graph.Coroutine,
			sketch.Tasks{Wait: graph.WaitParked, IDs: "5-80", Frames: "a.b.Stock.reserve:" + line},
			sketch.Tasks{Wait: graph.WaitNetwork, Hold: graph.HoldsWorker, IDs: "1-4", Frames: "a.b.Stock.select:12 a.b.Stock$reserve$2.invokeSuspend:17 a.b.Stock.reserve:16"})
	}
	expect(t, stock("16"), "saturation a.b.Stock.select")
	expect(t, stock("15")) // They may be in the delay of a polling loop.
}

func TestCoroutineDeadlocksBesideAPile(t *testing.T) {
	beside := func(others ...string) *graph.Process {
		crowds := []sketch.Tasks{{Wait: graph.WaitParked, IDs: "5-40 | 5-80 | 5-120", Frames: "a.b.Carts.ask:12 a.b.Web$get$1.invokeSuspend:4"}}
		for i, frames := range others {
			crowds = append(crowds, sketch.Tasks{Wait: graph.WaitParked, IDs: fmt.Sprintf("%d | %[1]d | %[1]d", i+1), Frames: frames})
		}
		return sketch.Process(graph.Coroutine, crowds...)
	}
	expect(t, beside("a.b.Carts.ask:12 a.b.Carts.reprice:16"), "deadlock a.b.Carts.ask")
	expect(t, beside("a.b.Carts.buy:54", "a.b.Carts.refund:54"), "deadlock a.b.Carts.buy")
	expect(t, beside("a.b.Carts.ask:12 a.b.Jobs.nightly:16"), "leak a.b.Carts.ask")
}

func TestASlowCollectorHoldsUpTheEmitters(t *testing.T) {
	const collect = " kotlinx.coroutines.flow.SharedFlowImpl.collect$suspendImpl "
	expect(t, sketch.Process(graph.Coroutine,
		sketch.Tasks{Wait: graph.WaitParked, IDs: "5-60 | 5-160", Frames: "a.b.Events.publish:17"},
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "2-4 | 2-4", Frames: collect + "a.b.Events$start$2.invokeSuspend:28"},
		sketch.Tasks{Wait: graph.WaitNetwork, Hold: graph.HoldsWorker, IDs: "1 | 1", Frames: "a.b.Events.post:13" + collect + "a.b.Events$start$2.invokeSuspend:29"},
	), "saturation a.b.Events.post")
}

func TestALeakVerdictOnTheLastSnapshotKeepsTheTrend(t *testing.T) {
	p := sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSend, IDs: "1-10 | 1-20 | 1-30", Frames: "main.send:5"})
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
		return sketch.Process(graph.Coroutine,
			sketch.Tasks{Wait: graph.WaitParked, IDs: "2-50", Frames: "a.b.Stock.reserve:" + line},
			sketch.Tasks{Wait: graph.WaitNetwork, Hold: graph.HoldsWorker, IDs: "1", Frames: "a.b.Stock.confirm:18 a.b.Stock.reserve:12"})
	}
	expect(t, stock("36"), "contention a.b.Stock.reserve")
	expect(t, stock("14")) // They may be in the delay of a polling loop.
}

func TestAFreshRequestDoesNotHoldAnOldLock(t *testing.T) {
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitLock, IDs: "1-5", Age: 240, Frames: "sync.(*Mutex).Lock main.(*Book).Redeem:14 main.recovery.func1:32"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "9", Frames: "net.(*conn).Read main.health:76 main.recovery.func1:32"},
	), "deadlock main.(*Book).Redeem")
}

func TestAnIdleLookingMethodIsNamedAsAPossibleHolder(t *testing.T) {
	p := sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitLock, IDs: "2-40 | 2-60", Frames: "sync.(*Mutex).Lock main.(*Cache).Get:16"},
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "1 | 1", Frames: "main.(*Cache).Refresh:5"})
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
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitParked, IDs: "1-34 | 7-40", Name: "http-", Frames: "com.zaxxer.hikari.util.ConcurrentBag.borrow " +
			"com.zaxxer.hikari.pool.HikariPool.getConnection a.b.Checkout.place:16" + tomcatWorker},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "35-40 | 1-6", Name: "http-", Frames: "a.b.Payments.authorize:9 a.b.Checkout.place:19" + tomcatWorker},
	), "saturation a.b.Payments.authorize")
}

func TestAPoolThatWaitsForAnotherDoesNotWaitForItself(t *testing.T) {
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitFuture, IDs: "1-40 | 1-40", Name: "web-", Frames: joinsFuture + "a.b.App.badge:19" + executorWorker},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "41-43 | 41-43", Name: "ForkJoinPool.commonPool-worker-",
			Frames: "a.b.Profiles.lookup:16 java.util.concurrent.ForkJoinPool.runWorker java.util.concurrent.ForkJoinWorkerThread.run"},
	), "saturation a.b.Profiles.lookup")
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitFuture, IDs: "1-50", Name: "http-", Frames: "java.util.concurrent.FutureTask.get a.b.App.download:16" + tomcatWorker},
		sketch.Tasks{Wait: graph.WaitFuture, IDs: "51-56", Name: "report-", Frames: joinsFuture + "a.b.Builder.assemble:21 java.util.concurrent.FutureTask.run" + executorWorker},
	), "deadlock a.b.Builder.assemble")
}

func TestWritersToAnUnreadPipeAreSenders(t *testing.T) {
	archive := func(age graph.Seconds) *graph.Process {
		return sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: "2-20", Age: age, Parent: 99, Frames: "io.(*pipe).write main.archive:12"})
	}
	expect(t, archive(240), "leak main.archive")
	expect(t, archive(0))
}

func TestALimitThatPacesBackgroundWorkIsNoFault(t *testing.T) {
	const group, limiter = "golang.org/x/sync/errgroup.(*Group).Go", "golang.org/x/time/rate.(*Limiter).wait@v1 main.send:9"
	producer := sketch.Tasks{Wait: graph.WaitSend, IDs: "5 | 5 | 5", Frames: group + "@v1 main.feed:12"}
	expect(t, sketch.Process(graph.Goroutine, producer,
		sketch.Tasks{Wait: graph.WaitSleep, IDs: "6-9 | 16-19 | 26-29", Frames: "main.feed.func1:13 " + group + ".func1@v1"}))
	expect(t, sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-8 | 1-8 | 1-8", Frames: limiter}))
	expect(t, sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-20 | 1-40 | 1-60", Frames: limiter + " net/http.serverHandler.ServeHTTP"}),
		"saturation main.send")
}

const inRequest = " net/http.serverHandler.ServeHTTP"

func TestALoopIsKnownByTheFunctionThatItNeverLeaves(t *testing.T) {
	caught := func(ids, frames string) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitScheduler, IDs: ids, Frames: frames + inRequest}
	}
	expect(t, sketch.Process(graph.Goroutine,
		caught("7 | | ", "main.next:4 main.match:20 main.search:31"), caught(" | 7 | ", "main.peek:9 main.match:22 main.search:31"), caught(" | | 7", "main.match:19 main.search:31"),
	), "spin main.match")
	expect(t, sketch.Process(graph.Goroutine, caught("7 | 8 | 9", "main.match:19 main.search:31")))
}

func TestRequestsQueueBehindTheLoopThatRunsTheirClosures(t *testing.T) {
	waiting := sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-90", Frames: "main.render:70" + inRequest}
	expect(t, sketch.Process(graph.Goroutine, waiting,
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "2", Frames: "net/http.(*persistConn).roundTrip main.stock:45 main.render.func1:66 example.org/js.(*Loop).run@v1"},
	), "saturation main.stock")
	expect(t, sketch.Process(graph.Goroutine, waiting))
}

func TestAnotherBranchOfADispatcherHoldsNothing(t *testing.T) {
	const pool = "java.util.concurrent.Semaphore.acquire com.github.lib.Pool.borrow:5 "
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitPermit, IDs: "1-90", Name: "http-", Frames: pool + "a.b.Store.download:55 a.b.Routes.handle:20" + tomcatWorker},
		sketch.Tasks{Wait: graph.WaitPermit, IDs: "91-120", Name: "http-", Frames: pool + "a.b.Store.size:62 a.b.Routes.handle:21" + tomcatWorker},
	), "saturation a.b.Store.download")
}

func TestATransactionInsideAnotherWaitsForItself(t *testing.T) {
	expect(t, sketch.Process(graph.Coroutine,
		sketch.Tasks{Wait: graph.WaitParked, IDs: "1-150", Frames: "a.b.Db.transaction:27 a.b.Accounts.transfer:61"},
		sketch.Tasks{Wait: graph.WaitParked, IDs: "151-160", Frames: "a.b.Db.transaction:27 a.b.Audit.append:42 a.b.Db.transaction:30 a.b.Accounts.transfer:61"},
	), "deadlock a.b.Audit.append")
}

func TestACallbackThatWaitsForItsOwnLibraryIsADeadlock(t *testing.T) {
	const apply = "example.org/log.(*future).wait@v1 example.org/log.(*Log).Commit@v1 main.propose:57 "
	crowd := sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-90", Frames: apply + "main.change:62" + inRequest}
	expect(t, sketch.Process(graph.Goroutine, crowd,
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "2", Age: 120, Frames: apply + "main.promote:80 example.org/log.(*Log).run@v1"}), "deadlock main.promote")
	expect(t, sketch.Process(graph.Goroutine, crowd))
}

func TestAHungTransactionHoldsUpTheCallsBehindIt(t *testing.T) {
	crowd := sketch.Tasks{Wait: graph.WaitNetwork, IDs: "100-150 | 200-250 | 300-350", Frames: "example.org/db.(*Conn).exec@v1 main.inTx:68" + inRequest}
	further := func(ids string) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitSelect, IDs: ids, Frames: "net/http.(*persistConn).roundTrip main.charge:98 main.inTx:73" + inRequest}
	}
	expect(t, sketch.Process(graph.Goroutine, crowd, further("5 | 5 | 5")), "contention main.charge")
	expect(t, sketch.Process(graph.Goroutine, crowd, further("5 | 6 | 7")))
}
