package report_test

import (
	"fmt"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/report/internal/sketch"
)

// These shapes are of servers and frameworks that the catalog does not know.

const worker = " java.util.concurrent.ThreadPoolExecutor.runWorker java.util.concurrent.ThreadPoolExecutor$Worker.run"

// spareWorkers keep a pool from being full, which would be a fault of its own.
var spareWorkers = sketch.Tasks{Wait: graph.WaitReceive, IDs: "900-940 | 900-940 | 900-940", Frames: "java.util.concurrent.ThreadPoolExecutor.getTask" + worker}

func TestAConnectionsThreadServesARequestWhileItIsAwayFromItsRead(t *testing.T) {
	const loop = " org.db.ServerConnection.run:9"
	reading := sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-20 | 1-20 | 1-20", Frames: "java.net.Socket$SocketInputStream.read" + loop}
	latched := func(entry string) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitCondition, IDs: "21-24 | 21-24 | 21-24", Frames: "org.db.TableLatch.await:3 org.db.Session.step:40 org.db.Session.open:20" + entry}
	}
	expect(t, sketch.Process(graph.PlatformThread, reading, latched(loop)), "contention org.db.Session.step")
	expect(t, sketch.Process(graph.PlatformThread, reading, latched(" org.db.Compactor.run:9")))
}

func TestAPumpBehindASlowReaderIsNoRequest(t *testing.T) {
	const copying = " io.copyBuffer io.Copy main.(*Link).read:12 main.(*Server).link:8"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-40", Frames: "net.(*conn).Read" + copying},
		sketch.Tasks{Wait: graph.WaitSend, IDs: "41-80", Frames: "main.(*Pipe).pass:29" + copying}))
}

func TestTheSameCrowdInATimedWaitIsHung(t *testing.T) {
	saving := func(ids string) *graph.Process {
		return sketch.Process(graph.PlatformThread, spareWorkers, sketch.Tasks{Wait: graph.WaitFuture, Flags: graph.Timed, CPU: 3, IDs: ids,
			Frames: "java.util.concurrent.CompletableFuture.get com.github.grid.Chain.invoke:5 com.github.grid.Cache.put:7 a.b.Baskets.save:30 a.b.ShopServlet.doPost:4" + worker})
	}
	expect(t, saving("1-30 | 1-30 | 1-30"), "saturation a.b.Baskets.save")
	expect(t, saving("1-30 | 10-39 | 10-29 41-50"))
}

func TestACallbackThatWaitsForItsLibrarysLockIsTheCause(t *testing.T) {
	const acquire = "java.lang.Object.wait com.github.sync.Internals.attemptLock:5 com.github.sync.Mutex.acquire:7 "
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "2-40 | 2-40", Frames: acquire + "a.b.Dispatch.assign:48 a.b.ShopServlet.doPost:4"},
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "1 | 1", Frames: acquire + "a.b.Roster.changed:70 com.github.sync.Watcher.process:3 com.github.sync.EventThread.run:9"},
	), "deadlock a.b.Roster.changed")
}

func TestAFrameworksOwnClientIsNoCallback(t *testing.T) {
	const call = "java.util.concurrent.CompletableFuture.get com.github.web.Client.method:313 a.b.Partners$$Stub.ask a.b.Partners$$Proxy.ask "
	expect(t, sketch.Process(graph.VirtualThread,
		sketch.Tasks{Wait: graph.WaitFuture, IDs: "1-20 | 1-20 | 1-20", Frames: call + "a.b.Fares.search:22 com.github.web.Routes.handleRequest:3 com.github.core.Task.run:5"},
	), "leak a.b.Fares.search")
}

func TestRequestsQueueBehindOneThatComputesWithoutEnd(t *testing.T) {
	const session = " org.db.Session.open:20 org.db.Wire.next:7 org.db.Wire.frame:6 org.db.Wire.chunk:5 org.db.Wire.step:4 org.db.Wire.all:3 org.db.ShopServlet.doPost:9" + worker
	const join = " org.db.Join.advance:8 org.db.Session.step:44" + session
	const deep = "org.db.A.a:1 org.db.B.b:1 org.db.C.c:1 org.db.D.d:1 org.db.E.e:1 org.db.F.f:1 org.db.G.g:1"
	expect(t, sketch.Process(graph.PlatformThread, spareWorkers,
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "2-30 | 2-30 | 2-30", Frames: "org.db.TableLatch.await:3 org.db.Session.step:40" + session},
		sketch.Tasks{Wait: graph.NoWait, IDs: "1 | | 1", CPU: 10_000, Frames: "org.db.Row.test:3" + join},
		sketch.Tasks{Wait: graph.NoWait, IDs: " | 1 | ", CPU: 10_000, Frames: deep + join},
	), "contention org.db.Join.advance")
}

func TestReadersQueueBehindAWriterOfAnotherType(t *testing.T) {
	readers := sketch.Tasks{Wait: graph.WaitReadLock, IDs: "10-90", Age: 120, Frames: "sync.(*RWMutex).RLock main.(*Exporter).Collect.func1:37 main.(*Store).Range:14 main.(*Exporter).Collect:36"}
	writer := sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "2", Age: 240, Frames: "sync.(*RWMutex).Lock main.(*Metric).Set:15"}
	expect(t, sketch.Process(graph.Goroutine, readers, writer), "deadlock main.(*Metric).Set")
	expect(t, sketch.Process(graph.Goroutine, readers), "deadlock main.(*Exporter).Collect.func1")
}

func TestAnyThreadThatLeavesItsSelectorBlocksAnEventLoop(t *testing.T) {
	const loop = " com.github.nio.Runner.turn:9 com.github.nio.Runner.run:3 com.github.nio.Threads.start:2"
	idle := sketch.Tasks{Wait: graph.WaitPoll, IDs: "1", Frames: "sun.nio.ch.EPoll.wait com.github.nio.Handler.ready:5" + loop}
	calling := func(caller string) sketch.Tasks {
		return sketch.Tasks{Wait: graph.WaitNetwork, IDs: "2-3", Frames: "sun.net.www.http.HttpClient.parseHTTP a.b.Carrier.quote:61" + caller}
	}
	expect(t, sketch.Process(graph.PlatformThread, idle, calling(loop)), "blocking a.b.Carrier.quote")
	expect(t, sketch.Process(graph.PlatformThread, idle, calling(" com.github.nio.Worker.run:8 com.github.nio.Threads.start:2")))
}

func TestThreadsInReserveLeaveAPoolFull(t *testing.T) {
	const jetty = " shaded.org.eclipse.jetty.util.thread.QueuedThreadPool.runJob:9 shaded.org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run:11"
	pool := func(idle string) *graph.Process {
		return sketch.Process(graph.PlatformThread,
			sketch.Tasks{Wait: graph.WaitNetwork, Name: "qtp-", IDs: "1-30 | 1-30", CPU: 9, Frames: "sun.net.www.http.HttpClient.parseHTTP a.b.Cards.find:22" + jetty},
			sketch.Tasks{Wait: graph.WaitReceive, Name: "qtp-", IDs: "31-34 | 31-34", Frames: "shaded.org.eclipse.jetty.util.thread." + idle + jetty})
	}
	expect(t, pool("ReservedThreadExecutor$ReservedThread.reservedWait:3"), "saturation a.b.Cards.find")
	expect(t, pool("QueuedThreadPool$Runner.idleJobPoll:3"))
}

func TestATransactionInsideAnotherIsTheMemberToName(t *testing.T) {
	const begin = "example.org/kv.(*DB).Begin@v1:20 example.org/kv.(*DB).managed@v1:5 "
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitReadLock, IDs: "10-70", Frames: begin + "example.org/kv.(*DB).View@v1:9 main.locate:60" + inRequest},
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "2", Frames: begin + "example.org/kv.(*DB).Update@v1:12 example.org/kv.(*DB).expire@v1:40"},
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "3", Frames: begin + "example.org/kv.(*DB).Update@v1:12 main.flag:30 example.org/kv.(*DB).managed@v1:8 main.audit:22" + inRequest},
	), "deadlock main.flag")
}

func TestCopiesThatHaveLevelledOffAreConfiguration(t *testing.T) {
	caches := func(ids string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, IDs: ids, Frames: "example.org/lru.New.func1@v1"},
			sketch.Tasks{Wait: graph.WaitJoin, IDs: "1 | 1 | 1", Frames: "main.main:9"})
	}
	expect(t, caches("2-105 | 2-121 | 2-121"))
	expect(t, caches("2-105 | 2-160 | 2-215"), "leak example.org/lru.New.func1")
}

func TestRequestsPileUpBehindTheOneGoroutineThatNeverRests(t *testing.T) {
	const work = " main.(*Store).check:393 main.(*Store).loop:234"
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "10-30 | 10-60 | 10-90", Frames: "example.com/web.push:134" + inRequest},
		sketch.Tasks{Wait: graph.NoWait, IDs: "2 | | 2", Frames: "main.less:3" + work},
		sketch.Tasks{Wait: graph.NoWait, IDs: " | 2 | ", Frames: "main.swap:7" + work},
	), "saturation main.(*Store).check")
}

func TestADumpOfOtherTasksHidesNoFault(t *testing.T) {
	p := sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitMonitor, IDs: "2-40 | ", Awaits: 0xa0, Frames: "a.b.Menu.get:9"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1 | ", Holds: 0xa0, Frames: "sun.net.www.http.HttpClient.parseHTTP a.b.Menu.get:12"})
	expect(t, p)
	p.Snapshots[1].Evidence = graph.AllCoroutines
	expect(t, p, "contention a.b.Menu.get")
}

func TestOneCallThatLastsDoesNotMakeTheOthersHung(t *testing.T) {
	p := sketch.Process(graph.VirtualThread, sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1 100-126 | 1-29 | 1-12 200-214", Frames: "sun.net.www.http.HttpClient.parseHTTP a.b.Gateway.ask:11"})
	for i, s := range p.Snapshots {
		s.Time = p.Snapshots[0].Time.Add(time.Duration(i) * 6 * time.Second)
	}
	expect(t, p)
}

func TestACutDumpAtTheEndOfASeriesStillCountsForItsLength(t *testing.T) {
	p := sketch.Process(graph.Goroutine, sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-30 | 1-38 | 1-5", Frames: "main.(*Hub).watch:12"})
	p.Snapshots[2].Partial = true
	expect(t, p, "leak main.(*Hub).watch")
	p.Snapshots = p.Snapshots[:2]
	expect(t, p)
}

func TestRequestsStoppedAllOverOneComputationLackCPUs(t *testing.T) {
	keys := func(lines int) *graph.Process {
		var all []sketch.Tasks
		for i := range 6 {
			all = append(all, sketch.Tasks{Wait: graph.WaitScheduler, IDs: fmt.Sprint(i*30+1, "-", i*30+30), Frames: fmt.Sprint("math/big.nat.exp:", 1+i%lines, " main.generate:81", inRequest)})
		}
		return sketch.Process(graph.Goroutine, all...)
	}
	expect(t, keys(6), "saturation main.generate")
	expect(t, keys(1))
}

func TestSendersQueueForWorkersThatAreAllInOneCall(t *testing.T) {
	pushing := func(method string) *graph.Process {
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "20-80", Frames: "example.com/worker.(*Pool)." + method + ":25 example.com/api.refresh.func1:115"},
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-16", Frames: "net/http.(*persistConn).roundTrip example.com/feed.fetch:39 example.com/worker.(*worker).Run:40"})
	}
	expect(t, pushing("Push"), "saturation example.com/feed.fetch")
	expect(t, pushing("runSendQueue"))
}

func TestAClosureThatALibraryHandsOutIsNoCallback(t *testing.T) {
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSend, IDs: "1-90", Age: 200, Parent: 500, Frames: "example.org/flow.Generate.func1.1@v1 main.levels.func1:37 example.org/flow.Generate.func1@v1"},
	), "leak main.levels.func1")
}

func TestALoaderThatReadsItsOwnCacheIsADeadlock(t *testing.T) {
	const get = "java.lang.Object.wait com.github.cache.Entry.awaitDone:5 com.github.cache.Heap.entry:20 "
	const outer = "a.b.Shop.show:27 a.b.Shop.route:9 a.b.Shop.parse:8 a.b.Shop.next:7 a.b.Shop.main:3"
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "2-20 | 2-40 | 2-60", Frames: get + outer},
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "1 | 1 | 1", Frames: get + "a.b.Shop.loadOffer:23 com.github.cache.Heap.entry:26 " + outer},
	), "deadlock a.b.Shop.loadOffer")
}

func TestAnOverloadIsNoSecondRequest(t *testing.T) {
	const permits = "a.b.Gate.waitForPermits:178 "
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "1-50", Frames: permits + "a.b.Gate.exclusive:88 a.b.Gate.enter:107 a.b.ShopServlet.doPost:4"},
		sketch.Tasks{Wait: graph.WaitCondition, IDs: "51-70", Frames: permits + "a.b.Gate.enter:71 a.b.Gate.enter:113 a.b.ShopServlet.doPost:4"},
	), "saturation a.b.Gate.waitForPermits")
}

func TestSessionsThatBuildUpAndEndInOrderAreNoQueue(t *testing.T) {
	sessions := func(ids string) *graph.Process {
		return sketch.Process(graph.Coroutine, sketch.Tasks{Wait: graph.WaitParked, IDs: ids, Frames: "a.b.Player.stay:16 a.b.Player.open:12"})
	}
	expect(t, sessions("1-90 | 40-150 | 80-205"))
	expect(t, sessions("1-90 | 40-230 | 80-380"), "saturation a.b.Player.stay")
}

func TestGoroutinesThatAreAllOfALibrarysWorkersWaitForThemselves(t *testing.T) {
	const worker = " example.org/pool.(*pool).work@v1"
	nested := sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-12", Frames: "example.org/pool.(*Future).Wait@v1 main.sheet:37" + worker}
	expect(t, sketch.Process(graph.Goroutine, nested), "deadlock main.sheet")
	expect(t, sketch.Process(graph.Goroutine, nested, sketch.Tasks{Wait: graph.NoWait, IDs: "13-20", Frames: "main.scale:9" + worker}))
}

func TestALocksHolderWaitsForACallbackThatWantsTheLock(t *testing.T) {
	const publish = "sync.(*Mutex).Lock example.org/bus.(*Bus).Publish@v1:10 "
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitLock, IDs: "10-140", Frames: publish + "main.accept:47" + inRequest},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "2", Frames: "example.org/bus.(*Bus).waitForAck@v1:40 example.org/bus.(*Bus).Publish@v1:14 main.accept:47" + inRequest},
		sketch.Tasks{Wait: graph.WaitLock, IDs: "3", Frames: publish + "main.split:85 example.org/bus.(*router).handle@v1:9"},
	), "deadlock main.split")
}

func TestRequestsThatALibraryPutsToSleepAreAQueue(t *testing.T) {
	paced := func(ids string) *graph.Process {
		return sketch.Process(graph.VirtualThread, sketch.Tasks{Wait: graph.WaitParked, IDs: ids,
			Frames: "com.github.pace.Strategy.park:5 com.github.pace.Tokens.consume:7 a.b.Texts.send:28 a.b.ShopServlet.doPost:4"})
	}
	expect(t, paced("1-160 | 100-380 | 200-620"), "saturation a.b.Texts.send")
	expect(t, paced("1-160 | 100-260 | 200-360"))
}

func TestThreadsThatEachReadTheirOwnClientAreNoFullPool(t *testing.T) {
	reading := func(top string) *graph.Process {
		return sketch.Process(graph.PlatformThread, sketch.Tasks{Wait: graph.WaitNetwork, Name: "imap-", IDs: "1-60",
			Frames: top + " a.b.Idle.awaitDone:41 a.b.Imap.handleRequest:53 a.b.MailServer.serve:175"})
	}
	expect(t, reading("a.b.LineReader.nextChar:66"))
	expect(t, reading("a.b.DirectoryClient.lookUp:66"), "saturation a.b.DirectoryClient.lookUp")
}

func TestADispatcherWaitsForTheSubscriberThatStoppedReading(t *testing.T) {
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "10-200", Frames: "example.org/sse.(*Server).Publish@v1:9 main.update:34" + inRequest},
		sketch.Tasks{Wait: graph.WaitSend, IDs: "2", Frames: "example.org/sse.(*Stream).run@v1:70"},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "3-5", Frames: "example.org/sse.(*Stream).run@v1:50"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "6", Frames: "net.(*conn).Write net/http.(*response).Write example.org/sse.(*Server).ServeHTTP@v1:80" + inRequest},
	), "saturation example.org/sse.(*Server).ServeHTTP")
}

func TestAPoolWithIdleWorkersHasNoQueue(t *testing.T) {
	callers := sketch.Tasks{Wait: graph.WaitChannel, IDs: "10-40", Frames: "example.org/jobs.(*Pool).Process@v1:9 main.preview:32" + inRequest}
	expect(t, sketch.Process(graph.Goroutine, callers), "saturation main.preview")
	expect(t, sketch.Process(graph.Goroutine, callers, sketch.Tasks{Wait: graph.WaitSelect, IDs: "1-5", Frames: "example.org/jobs.(*worker).run@v1:20"}))
}

func TestAThunkThatWaitsForItsOwnGoroutineIsNoCycle(t *testing.T) {
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitReceive, IDs: "1", Age: 120, Frames: "example.org/load.(*Loader).Many.func3@v1:9 main.team:34" + inRequest},
		sketch.Tasks{Wait: graph.WaitJoin, IDs: "2", Age: 120, Parent: 1, Frames: "example.org/load.(*Loader).Many.func2@v1:5"},
		sketch.Tasks{Wait: graph.WaitSelect, IDs: "3-20", Age: 120, Frames: "net/http.(*persistConn).roundTrip main.query:55"},
	), "leak main.query")
}

func TestEndlessJobsThatEachKeepAThreadOfAPoolAreCopies(t *testing.T) {
	tailers := func(ids string) *graph.Process {
		return sketch.Process(graph.PlatformThread,
			sketch.Tasks{Wait: graph.WaitSleep, Name: "pool-1-thread-", IDs: ids, Frames: "org.apache.commons.io.input.Tailer.run:9" + worker},
			sketch.Tasks{Wait: graph.WaitJoin, IDs: "1", Frames: "a.b.Logs.main:34"})
	}
	expect(t, tailers("2-280"), "leak org.apache.commons.io.input.Tailer.run")
	expect(t, tailers("2-40"))
}

func TestStreamsThatOutliveTheirClientsAreALeak(t *testing.T) {
	streams := func(firstWatched int) *graph.Process {
		all := []sketch.Tasks{{Wait: graph.WaitReceive, IDs: "1-30 | 1-110 | 1-190", Frames: "main.follow:63" + inRequest + " net/http.(*conn).serve"}}
		for id := firstWatched; id <= 190; id++ {
			all = append(all, sketch.Tasks{Wait: graph.WaitNetwork, IDs: fmt.Sprint("| | ", 1000+id), Parent: graph.TaskID(id), Frames: "net/http.(*connReader).backgroundRead"})
		}
		return sketch.Process(graph.Goroutine, all...)
	}
	expect(t, streams(180), "leak main.follow")
	expect(t, streams(1))
}

func TestOneCallerOfASharedHelperHangsWhileOthersGetThrough(t *testing.T) {
	const download = "net.(*conn).Read net/http.(*Client).Do main.download:21 "
	expect(t, sketch.Process(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "100-140 | 100-190 | 100-240", Frames: download + "main.syncTariffs:32 main.runJob:4"},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-36 | 11-46 | 31-66", Frames: download + "main.syncFeed:30 main.runJob:4"},
	), "leak main.download")
}

func TestALibrarysSelectThatSendsOneItemIsNoWaitForWork(t *testing.T) {
	left := func(function string) *graph.Process {
		frames := "example.org/tail.(*Tail)." + function + "@v1:45 example.org/tail.(*Tail).run@v1:31"
		return sketch.Process(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "10-40", Parent: 2, Age: 60, Frames: frames},
			sketch.Tasks{Wait: graph.WaitSelect, IDs: "41-70", Parent: 2, Frames: frames})
	}
	expect(t, left("sendLine"), "leak example.org/tail.(*Tail).sendLine")
	expect(t, left("sendLines"))
	expect(t, left("sendRoutine"))
}

func TestACoroutineOnTheNextLineIsNotQueuedBehindAnEarlierBlock(t *testing.T) {
	pages := func(line string) *graph.Process {
		return sketch.Process(graph.Coroutine,
			sketch.Tasks{Wait: graph.WaitParked, IDs: "1-30", Frames: "a.b.Session.page:" + line + " a.b.Front$get$1.invokeSuspend:24"},
			sketch.Tasks{Wait: graph.WaitNetwork, Hold: graph.HoldsWorker, IDs: "31-35", Frames: "java.net.Socket$SocketInputStream.read a.b.Session$page$1.invokeSuspend:29"})
	}
	expect(t, pages("30"))
	expect(t, pages("95"), "saturation a.b.Session$page$1.invokeSuspend") // Only an inlined withPermit has such a line.
}

func TestALibraryWithThreadsOfItsOwnIsNotTheApplication(t *testing.T) {
	const request = " org.web.Routes.handleRequest:30" + worker
	expect(t, sketch.Process(graph.PlatformThread, spareWorkers,
		sketch.Tasks{Wait: graph.WaitSleep, IDs: "50 | 50 | 50", Frames: "java.lang.Thread.sleep cn.pool.Reaper.run:9"},
		sketch.Tasks{Wait: graph.WaitPermit, IDs: "1-30 | 1-30 | 1-30", Frames: "java.util.concurrent.Semaphore.acquire cn.pool.Pool.borrow:45 cn.pool.Source.getConnection:8 net.shop.Invoices.run:20" + request},
		sketch.Tasks{Wait: graph.WaitNetwork, IDs: "31-40 | 31-40 | 31-40", Frames: "java.net.Socket$SocketInputStream.read cn.pool.Statement.execute:3 net.shop.Invoices.run:21" + request},
	), "saturation net.shop.Invoices.run")
}

func TestThreadsThatEachWaitOnTheirOwnObjectAreNoQueue(t *testing.T) {
	sending := func(object func(id int) graph.Address) *graph.Process {
		all := []sketch.Tasks{{Wait: graph.WaitReceive, IDs: "900-940", Frames: spareWorkers.Frames}}
		for id := 1; id <= 30; id++ {
			all = append(all, sketch.Tasks{Wait: graph.WaitCondition, IDs: fmt.Sprint(id), Awaits: object(id),
				Frames: "java.lang.Object.wait com.github.snmp.Session.send:9 a.b.Inventory.query:35 a.b.ShopServlet.doPost:4" + worker})
		}
		return sketch.Process(graph.PlatformThread, all...)
	}
	expect(t, sending(func(id int) graph.Address { return graph.Address(id) }))
	expect(t, sending(func(int) graph.Address { return 1 }), "saturation a.b.Inventory.query")
}

func TestAJVMReadLockCannotBeUpgraded(t *testing.T) {
	const request = " a.b.ShopServlet.doPost:4" + worker
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitReadLock, IDs: "2-40", Awaits: 8, Frames: "a.b.Store.get:24" + request},
		sketch.Tasks{Wait: graph.WaitWriteLock, IDs: "1", Awaits: 8, Frames: "a.b.Store.reopen:52 a.b.Store.verify:44" + request},
	), "deadlock a.b.Store.reopen")
}

func TestRequestsLeadToAPoolThatWaitsForItsOwnJobs(t *testing.T) {
	const call = "com.github.grid.Future.get:1 com.github.grid.Compute.call:3 "
	expect(t, sketch.Process(graph.PlatformThread,
		sketch.Tasks{Wait: graph.WaitFuture, IDs: "1-48", Name: "http-", Frames: call + "a.b.Seats.takings:59 a.b.ShopServlet.doPost:4" + worker},
		sketch.Tasks{Wait: graph.WaitFuture, IDs: "51-58", Name: "jobs-", Frames: call + "a.b.Total.call:31 com.github.grid.Job.execute:7" + worker},
	), "deadlock a.b.Total.call")
}
