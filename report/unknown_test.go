package report_test

import (
	"testing"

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
