package report_test

import (
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
)

// These shapes are of libraries that the catalog does not know, and that keep tasks or queues of their own.

const (
	handler  = " net/http.HandlerFunc.ServeHTTP net/http.(*conn).serve"
	servlet  = " a.b.ShopServlet.doPost:4" + worker
	httpCall = "net/http.(*persistConn).roundTrip net/http.(*Client).Get "
)

func TestAChannelThatItsTypesOwnGoroutineReadsIsNoSemaphore(t *testing.T) {
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSend, IDs: "10-34", Age: 60, Frames: "lib.io/hub.(*Hub).sub@v1:68 lib.io/hub.(*Hub).Sub@v1:51 main.(*Room).Next:16" + handler},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "41-53", Age: 60, Frames: "main.(*Room).Next:18" + handler},
		sketch.Tasks{Wait: graph.WaitSend, IDs: "54-65", Age: 60, Frames: "lib.io/hub.(*Hub).Unsub@v1:104 main.(*Room).Next:24" + handler},
		sketch.Tasks{Wait: graph.WaitSend, IDs: "70-110", Age: 60, Frames: "lib.io/hub.(*Hub).Pub@v1:86 main.(*Room).Bid:13" + handler},
		sketch.Tasks{Wait: graph.WaitSend, IDs: "5", Age: 60, Frames: "lib.io/hub.(*topics).send@v1:205 lib.io/hub.(*Hub).start@v1:158"},
	), "deadlock lib.io/hub.(*topics).send")
}

func TestWhoComputesTheValueToSendHoldsNoRoom(t *testing.T) {
	const job = "main.refresh.func1:17 lib.io/pool.work@v1:237"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSend, IDs: "101-160", Age: 240, Parent: 9, Frames: job},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "201-202", Age: 240, Parent: 9, Frames: httpCall + "main.fetch:43 " + job},
	), "leak main.refresh.func1")
}

func TestALoaderThatWaitsForItsOwnCacheIsACycle(t *testing.T) {
	const (
		load = "java.lang.Object.wait org.cache.Entry.waitUntilLoaded:417 org.cache.Heap.find:598 org.cache.Heap.get:506 "
		ask  = "a.b.People.roster:12" + servlet
	)
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "1-36 | 1-36 | 1-36", Frames: load + ask},
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "37-39 | 37-39 | 37-39", Frames: load + "a.b.People.loadTeam:9 org.cache.Heap.find:613 org.cache.Heap.get:506 " + ask},
	), "deadlock a.b.People.loadTeam")
}

func TestALibrarysPromiseNeedsThePoolUnlessTheLibraryHasAThread(t *testing.T) {
	const await = "java.lang.Object.wait org.later.Promise.waitSafely:256 "
	planning := func(other string) *graph.Process {
		return sketch.Process(graph.PlatformThread,
			sketch.Tasks{Wait: graph.WaitCondition, IDs: "1-36", Name: "http-", Frames: await + "a.b.Trips.plan:18" + servlet},
			sketch.Tasks{Wait: graph.WaitCondition, IDs: "41-48", Name: "planner-", Frames: await + "a.b.Trips.priceLeg:14" + worker},
			sketch.Tasks{Wait: graph.WaitPoll, IDs: "50", Frames: "sun.nio.ch.SelectorImpl.select " + other + ".run:5"})
	}
	expect(t, planning("org.metrics.Exporter"), "deadlock a.b.Trips.priceLeg")
	expect(t, planning("org.later.Reactor"), "saturation a.b.Trips.plan")
}

func TestAPinIsNotOnTheLinesThatUnpinnedThreadsShare(t *testing.T) {
	const fetch = "java.net.Socket$SocketInputStream.read a.b.Http.fetch:53 "
	taxes := func(others string) *graph.Process {
		return sketch.Process(graph.VirtualThread,
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-4", Hold: graph.HoldsCarrier, Frames: fetch + "a.b.Taxes.rate:12 org.lazy.Lazy.get:3 a.b.Order.total:10"},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "5-9", Frames: others + "a.b.Baskets.show:14"})
	}
	expect(t, taxes(fetch), "pinning a.b.Taxes.rate")
	expect(t, taxes("java.net.Socket$SocketInputStream.read "), "pinning a.b.Http.fetch")
}

func TestTheApplicationsCallSaysWhatASelectorIsWaitedOnFor(t *testing.T) {
	const mailbox = "sun.nio.ch.SelectorImpl.select com.github.mq.Signaler.waitEvent:166 com.github.mq.Mailbox.recv:51 "
	main := sketch.Tasks{Wait: graph.WaitJoin, IDs: "99", Frames: "a.b.App.main:3"}
	expect(t, sketch.Process(graph.PlatformThread, main,
		sketch.Tasks{Wait: graph.WaitSend, IDs: "1-20", Frames: "java.util.concurrent.ArrayBlockingQueue.put a.b.Ticks.submit:11" + servlet},
		sketch.Tasks{Wait: graph.WaitPoll, IDs: "21", Frames: mailbox + "com.github.mq.Socket.send:9 a.b.Ticks.forward:13"},
	), "saturation a.b.Ticks.forward")
	expect(t, sketch.Process(graph.PlatformThread, main,
		sketch.Tasks{Wait: graph.WaitPoll, IDs: "1-68", Frames: mailbox + "com.github.mq.Context.terminate:311 a.b.Ticks.snapshot:21" + servlet},
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "69-70", Frames: spareWorkers.Frames},
	), "leak a.b.Ticks.snapshot")
}

func TestAnObjectsOwnLoopIsNotTakenToHoldTheLockThatItAsksFor(t *testing.T) {
	const update = "sync.(*RWMutex).Lock lib.io/kv.(*DB).Begin@v1:1134 lib.io/kv.(*DB).Update@v1:1051 "
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "10-30", Age: 60, Frames: update + "main.(*Store).Report:14" + handler},
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "8", Age: 60, Frames: update + "lib.io/kv.(*DB).expiryLoop@v1:558"},
	), "deadlock main.(*Store).Report")
}

func TestCallsThatHangInOneClientAreOneFault(t *testing.T) {
	const read = "net.(*conn).Read net/textproto.(*Reader).ReadLine:5 "
	mail := func(other string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-20", Age: 240, Frames: read + "lib.io/jobs.(*Tube).Exec@v1:7 main.enqueue:24" + handler},
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "21-30", Age: 240, Frames: read + other + ".(*Tube).Query@v1:9 main.status:47" + handler})
	}
	expect(t, mail("lib.io/jobs"), "leak main.enqueue")
	expect(t, mail("lib.io/ftp"), "leak main.enqueue", "leak main.status")
}

func TestTheWorkersFromWhichAServerCallsBackServeClients(t *testing.T) {
	chat := func(caller string) *graph.Process {
		return sketch.Process(graph.PlatformThread, sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-4 | 1-4 | 1-4", CPU: 5, Name: "decoder-",
			Frames: "java.net.Socket$SocketInputStream.read org.web.Client.execute:3 a.b.Rooms.moderate:21 " + caller + ".onMessage:732 org.chat.Decoder.run:9"})
	}
	expect(t, chat("org.chat.ChatServer"), "saturation a.b.Rooms.moderate")
	expect(t, chat("org.chat.Importer"))
}

func TestAPoolThatGrowsAndHasIdleThreadsIsNoLimit(t *testing.T) {
	converting := func(busy, idle string) *graph.Process {
		return sketch.Process(graph.PlatformThread,
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: busy, Name: "web-", Frames: "java.net.Socket$SocketInputStream.read a.b.Exports.convert:14" + servlet},
			sketch.Tasks{Wait: graph.WaitReceive, IDs: idle, Name: "web-", Frames: spareWorkers.Frames})
	}
	expect(t, converting("1-39 | 1-69 | 1-95", "98-99 | 98-99 | 98-99"), "leak a.b.Exports.convert")
	expect(t, converting("1-95 | 1-95 | 1-95", "98-99 | 98-99 | 98-99"), "saturation a.b.Exports.convert")
}

func TestARequestSpinsWithASmallShareOfACPU(t *testing.T) {
	parsing := func(ids string) *graph.Process {
		return sketch.Process(graph.PlatformThread, spareWorkers, sketch.Tasks{Wait: graph.NoWait, IDs: ids, CPU: 900, Frames: "a.b.Filters.parse:10" + servlet})
	}
	expect(t, parsing("1 | 1 | 1"), "spin a.b.Filters.parse")
	expect(t, parsing("1 2 | 1 | 1"), "spin a.b.Filters.parse")
	expect(t, parsing("1 2 3 | 1 4 5 | 1 6"))
}

func TestAWorkerThatComputesThroughoutAndAnswersNobodySpins(t *testing.T) {
	const job = "lib.io/js.(*VM).Run@v1:5 main.(*Host).invoke.func1:38 lib.io/js.(*Queue).work@v1:9"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-60 | 10-90 | 10-120", Frames: "main.(*Host).invoke:42" + handler},
		sketch.Tasks{Wait: graph.WaitScheduler, IDs: "5 | | 5", Frames: job},
		sketch.Tasks{Wait: graph.WaitRuntime, IDs: " | 5 | ", Frames: "lib.io/js.box@v1:7 " + job},
	), "spin main.(*Host).invoke.func1")
}

func TestATaskThatPassesByOnceServesNoQueueThatStandsStill(t *testing.T) {
	expect(t, sketch.Process(graph.Coroutine,
		sketch.Tasks{Wait: graph.WaitParked, IDs: "10-110 | 10-180 | 10-260", Frames: "a.b.SheetsKt$rows$1.invokeSuspend:12"},
		sketch.Tasks{Wait: graph.NoWait, IDs: " | | 5", Hold: graph.HoldsWorker, Frames: "a.b.SheetsKt.total:22"},
	), "leak a.b.SheetsKt$rows$1.invokeSuspend")
}

func TestACallThatBeganLateDoesNotHoldALockThatHasBeenTakenForAMinute(t *testing.T) {
	const join = " main.(*Lobby).Join:46" + handler
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitReadLock, IDs: "10-40", Age: 60, Awaits: 0x100, Frames: "sync.(*RWMutex).RLock lib.io/shards.(*Map).Get@v1:5 main.(*Lobby).Join:45" + handler},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "50", Frames: httpCall + "main.(*Lobby).seat:52" + join},
		sketch.Tasks{Wait: graph.WaitLock, IDs: "2", Age: 60, Awaits: 0x9000, Frames: "sync.(*Mutex).Lock main.(*Room).size:40 main.report.func1:37 lib.io/shards.(*Map).Each@v1:9 main.report:37"},
	), "deadlock main.(*Room).size")
}

func TestASiteIsNeverCodeThatTheCompilerMade(t *testing.T) {
	const copied = "a.b.Courier$label$lambda$0$$inlined$awaitString$1.invokeSuspend:33"
	expect(t, sketch.Process(graph.Coroutine,
		sketch.Tasks{Wait: graph.WaitParked, IDs: "10-40 | 20-90 | 30-140", Frames: "a.b.Courier.label:33 a.b.Web$post$1.invokeSuspend:4"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1 | 2 | 3", Hold: graph.HoldsWorker, Frames: "java.net.Socket$SocketInputStream.read " + copied},
	), "contention a.b.Courier.label")
}

func TestAWorkerInACallbackIsTheConsumerThoughAnotherObjectsIsIdle(t *testing.T) {
	const fetch = "lib.io/lru.(*Cache).Fetch@v1:"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSend, IDs: "10-160", Frames: "lib.io/lru.(*Cache).set@v1:204 " + fetch + "181 main.show:25" + handler},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "200", Frames: httpCall + "main.show.func1:25 " + fetch + "177 main.show:25" + handler},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "8", Frames: "lib.io/lru.(*Cache).worker@v1:243"},
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "9", Frames: "lib.io/lru.control.Size@v1:71 main.dropped:19 lib.io/lru.(*Cache).worker@v1:245"},
	), "deadlock main.dropped")
}

func TestAPoolWithIdleThreadsDoesNotWaitForItself(t *testing.T) {
	const await = "java.util.concurrent.CountDownLatch.await com.github.rx.Stream.first:9 a.b.Fares.issue:28 com.github.rx.Job.run:3" + worker
	busy := sketch.Tasks{Wait: graph.WaitJoin, IDs: "1-60", Name: "io-", Frames: await}
	main := sketch.Tasks{Wait: graph.WaitJoin, IDs: "99", Frames: "a.b.App.main:3"}
	expect(t, sketch.Process(graph.PlatformThread, busy, main), "deadlock a.b.Fares.issue")
	expect(t, sketch.Process(graph.PlatformThread, busy, main, sketch.Tasks{Wait: graph.WaitReceive, IDs: "61-63", Name: "io-", Frames: spareWorkers.Frames}))
}

func TestAgesShowThatAWorkerWhichComputesKeepsRequestsWaiting(t *testing.T) {
	scripts := func(age graph.Seconds) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-120", Age: age, Frames: "main.(*Host).invoke:42" + handler},
			sketch.Tasks{Wait: graph.NoWait, IDs: "5", Frames: "lib.io/js.(*VM).Run@v1:5 main.(*Host).invoke.func1:38 lib.io/js.(*Queue).work@v1:9"})
	}
	expect(t, scripts(18), "saturation main.(*Host).invoke.func1")
	expect(t, scripts(0))
}

func TestALibrarysWorkersThatHangAreNoLeak(t *testing.T) {
	calls := func(ids string) *graph.Process {
		return sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: ids, Parent: 1, Age: 120, Frames: httpCall + "main.confirm:19 lib.io/wire.(*shard).run@v1:279"})
	}
	expect(t, calls("4-7 | 4-7 | 4-7"), "saturation main.confirm")
	expect(t, calls("4-20 | 4-40 | 4-60"), "leak main.confirm")
}

func TestAGoroutineThatLeavesEpollForTheApplicationBlocksItsSockets(t *testing.T) {
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitPoll, IDs: "4-6", Hold: graph.HoldsThread, Frames: "syscall.EpollWait lib.io/wire.(*shard).run@v1:234"},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "7", Frames: httpCall + "main.confirm:19 lib.io/wire.(*shard).run@v1:279"},
	), "blocking main.confirm")
}

func TestOneLongUploadAmongThoseWhoQueueHoldsTheirLock(t *testing.T) {
	uploading := func(ids string) *graph.Process {
		return sketch.Process(graph.PlatformThread, spareWorkers,
			sketch.Tasks{Wait: graph.WaitPermit, IDs: "1-15 | 1-15 | 1-15", Frames: "java.util.concurrent.Semaphore.acquire a.b.txn.Writers.acquireLock:420 a.b.txn.Writers.begin:9" + servlet},
			sketch.Tasks{Wait: graph.WaitCondition, IDs: ids, CPU: 5, Frames: "org.eclipse.jetty.server.HttpInput.read:287 a.b.io.Parser.fill:84 a.b.Upload.doPut:7" + servlet})
	}
	expect(t, uploading("20 | 20 | 20"), "contention a.b.io.Parser.fill")
	expect(t, uploading("20 | 21 | 22"), "deadlock a.b.txn.Writers.acquireLock")
}

func TestAWeakerRelationCountsWhereTheStrongestCannotBeTrue(t *testing.T) {
	const tree = "lib.io/tree.(*Tree)."
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitReadLock, IDs: "10-90", Age: 60, Frames: "sync.(*RWMutex).RLock " + tree + "Get@v1:391 main.rank:24" + handler},
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "2", Age: 60,
			Frames: "sync.(*RWMutex).Lock " + tree + "Delete@v1:437 main.prune.func1:40 " + tree + "walk@v1:372 " + tree + "walk@v1:379 main.prune:38"},
	), "deadlock main.prune.func1")
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSend, IDs: "10-50 | 10-90 | 10-130", Frames: "main.accept:41" + handler},
		sketch.Tasks{Wait: graph.NoWait, IDs: "2 | 2 | 2", Frames: "lib.io/query.(*Run).Next@v1:186 main.transform:17 main.consume:23"},
	), "saturation main.transform")
}

func TestAPoolsHousekeeperHoldsNoShare(t *testing.T) {
	expect(t, sketch.Process(graph.PlatformThread, sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-90", Frames: "a.b.ObjectPool.borrow:90 a.b.Labels.print:33" + servlet},
		sketch.Tasks{Wait: graph.WaitSleep, IDs: "2", Frames: "java.lang.Thread.sleep a.b.ObjectPool$Sweeper.run:145"},
	), "saturation a.b.ObjectPool.borrow")
}

func TestASessionsThreadThatLeavesItsOwnReadServesARequest(t *testing.T) {
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-30 | 1-30 | 1-30", Frames: "java.net.Socket$SocketInputStream.read org.db.Input.fill:132 org.db.Input.read:110 org.db.ServerSession.run:84"},
		sketch.Tasks{Wait: graph.NoWait, IDs: "31 | 31 | 31", CPU: 4000, Frames: "org.db.Query.step:38 org.db.Command.execute:93 org.db.ServerSession.run:141"},
	), "spin org.db.Query.step")
}

func TestAThreadThatIsNotKnownToWaitIsNotPinned(t *testing.T) {
	expect(t, sketch.Process(graph.VirtualThread, sketch.Tasks{Wait: graph.UnknownWait, IDs: "1-2", Hold: graph.HoldsCarrier,
		Frames: "sun.nio.ch.NioSocketImpl.park:173 sun.net.www.http.HttpClient.parseHTTP:759 a.b.Letters.render:25"}))
}

func TestWhatMainCallsIsALibraryWhoeverPublishesIt(t *testing.T) {
	const load = "com.maker.cache.Cache$put$1.invokeSuspend:198"
	p := sketch.Process(graph.Coroutine,
		sketch.Tasks{Wait: graph.WaitParked, IDs: "1-20", Frames: "com.maker.cache.Cache.get:148 io.shop.ShopKt$main$1.invokeSuspend:36 io.shop.Web$get$1.invokeSuspend:29"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "21-24", Hold: graph.HoldsWorker, Frames: "java.net.Socket$SocketInputStream.read io.shop.Prices.quote:9 io.shop.Prices.load:5 " + load})
	for _, g := range analyze(p).Processes[0].Groups {
		if !strings.HasPrefix(g.Site.Function, "io.shop.") {
			t.Errorf("%s is taken for the application", g.Site.Function)
		}
	}
}

func TestThePauseBetweenTwoAttemptsIsNoQueue(t *testing.T) {
	const retry = "lib.io/again.retryNotify@v1:"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-12 | 21-37 | 41-62", Frames: retry + "112 lib.io/again.Do@v1:38 main.authorize:39" + handler},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "71-74 | 81-84 | 91-95", Frames: httpCall + "main.authorize.func1:43 " + retry + "88 lib.io/again.Do@v1:38 main.authorize:39" + handler}))
}

func TestAFewLongPollsAmongShortCallsAreNoFault(t *testing.T) {
	calls := func(long, short string) *graph.Process {
		const call = httpCall + "main.ask:28" + handler
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, IDs: long, Age: 20, Frames: call}, sketch.Tasks{Wait: graph.WaitSelect, IDs: short, Frames: call})
	}
	expect(t, calls("1-9", "10-28"))
	expect(t, calls("1-20", "21-28"), "leak main.ask")
}

func TestAHolderIsNamedPastTheClientThatOthersCallThroughToo(t *testing.T) {
	const post = httpCall + "shop/remote.(*Client).Post:28 "
	ordering := func(other string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitPermit, IDs: "10-90", Frames: "golang.org/x/sync/semaphore.(*Weighted).Acquire shop/orders.Place:20" + handler},
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-4", Frames: post + "shop/orders.Place:24" + handler},
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "5", Frames: other + "shop/news.Show:9" + handler})
	}
	expect(t, ordering(post), "saturation shop/orders.Place")
	expect(t, ordering(httpCall), "saturation shop/remote.(*Client).Post")
}
