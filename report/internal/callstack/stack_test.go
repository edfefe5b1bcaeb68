package callstack_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/sketch"
)

// None of these libraries has an entry in the catalog.
func TestPurposeIsReadWithoutKnowingTheLibrary(t *testing.T) {
	const goServer, javaServer = " main.get:9 net/http.serverHandler.ServeHTTP", " com.shop.Orders.get:9 com.shop.OrdersServlet.doGet:3"
	for _, test := range []struct {
		kind   graph.TaskKind
		wait   graph.Wait
		frames string
		want   callstack.Purpose
	}{
		{graph.Goroutine, graph.WaitCondition, "x.io/kv.(*Pool).get@v1 x.io/kv.(*Pool).Get@v1" + goServer, callstack.ForPermit},
		{graph.Goroutine, graph.WaitSelect, "x.io/kv.(*Pool).worker@v1", callstack.ForWork},
		{graph.Goroutine, graph.WaitSelect, "x.io/kv.(*conn).await@v1 x.io/kv.(*Client).Call@v1" + goServer, callstack.ForReply},
		{graph.Goroutine, graph.WaitSelect, "x.io/kv.(*conn).await@v1 x.io/kv.(*Client).Watch@v1" + goServer, callstack.ForWork},
		{graph.Goroutine, graph.WaitSelect, "x.io/mq.(*Producer).enqueue@v1" + goServer, callstack.ForRoom},
		{graph.Goroutine, graph.WaitNetwork, "net.(*conn).Read x.io/mq.(*conn).readLoop@v1", callstack.ForInput},
		{graph.Goroutine, graph.WaitNetwork, "net.(*conn).Write x.io/mq.(*conn).writeLoop@v1", callstack.ForOutput},
		{graph.Goroutine, graph.WaitSleep, "time.Sleep main.(*Keys).lockLoop main.(*Keys).GetLock" + goServer, callstack.ForLock},
		{graph.Goroutine, graph.WaitSelect, goServer, callstack.Unexplained},
		{graph.PlatformThread, graph.WaitCondition, "org.db.Source.takeLast org.db.Source.getConnection" + javaServer, callstack.ForPermit},
		{graph.PlatformThread, graph.WaitFuture, "org.grid.Invocation.get org.grid.Queue.take com.shop.Jobs.run", callstack.ForWork},
		{graph.PlatformThread, graph.WaitPermit, "java.util.concurrent.Semaphore.acquire org.grid.SharedLock.lock" + javaServer, callstack.ForLock},
		{graph.PlatformThread, graph.WaitPoll, "org.web.Sink.awaitWritable org.web.Stream.write" + javaServer, callstack.ForOutput},
	} {
		if got := sketch.Cohorts(test.kind, sketch.Tasks{Wait: test.wait, Frames: test.frames, IDs: "1"}).Cohorts[0].Purpose; got != test.want {
			t.Errorf("%s waits for %v, want %v", test.frames, got, test.want)
		}
	}
}

func TestTheSiteIsTheApplicationsLine(t *testing.T) {
	for _, test := range []struct {
		name   string
		kind   graph.TaskKind
		stacks []string // the first is the one whose site is wanted
		want   string
	}{
		{"main names the module", graph.PlatformThread, []string{"com.driver.Conn.read com.shop.Orders.list", "com.shop.App.main"}, "com.shop.Orders.list"},
		{"a published name is a library's", graph.PlatformThread, []string{"org.driver.Conn.read com.shop.Orders.list org.web.Worker.run"}, "com.shop.Orders.list"},
		{"a framework is not the application", graph.PlatformThread, []string{"io.shop.Orders.list com.web.Worker.run", "com.web.Worker.run"}, "io.shop.Orders.list"},
		{"helpers are passed over", graph.PlatformThread, []string{"com.shop.util.Io.copy com.shop.Orders.list"}, "com.shop.Orders.list"},
		{"so are wrappers of a stream", graph.Goroutine, []string{"net.(*conn).Read main.(*counted).Read io.ReadAll main.load"}, "main.load"},
		{"a program built as a dependency", graph.Goroutine, []string{"x.io/kv.Get@v1 y.io/proxy.serve@v2", "y.io/proxy/cmd.Main@v2 main.main"}, "y.io/proxy.serve"},
	} {
		var all []sketch.Tasks
		for i, frames := range test.stacks {
			all = append(all, sketch.Tasks{Wait: graph.WaitNetwork, Frames: frames, IDs: []string{"1-2", "3"}[i]})
		}
		if got := sketch.Cohorts(test.kind, all...).Cohorts[0].Site.Function; got != test.want {
			t.Errorf("%s: the site is %s, want %s", test.name, got, test.want)
		}
	}
}

func TestAPinInALibrarysCallbackIsAtTheCallback(t *testing.T) {
	stack := sketch.Cohorts(graph.VirtualThread, sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1",
		Frames: "a.b.Http.call a.b.Prices.lambda$price$0 java.util.concurrent.ConcurrentHashMap.computeIfAbsent a.b.Prices.price"}).Cohorts[0].Stack
	if pin := stack.Pin(graph.WaitNetwork, nil, graph.UnknownPin, true); pin.Site.Function != "a.b.Prices.lambda$price$0" || pin.Cause != graph.PinMonitor {
		t.Errorf("got %+v", pin)
	}
	if pin := stack.From(3).Pin(graph.WaitNetwork, nil, graph.UnknownPin, true); pin.Cause != graph.UnknownPin {
		t.Errorf("with no monitor in sight, the cause is %v", pin.Cause)
	}
}
