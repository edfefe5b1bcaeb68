package catalog

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"taskdump/graph"
)

var folders = map[graph.Family]string{graph.Go: "go/*/*", graph.JVM: "jvm/*/*"}

func eachBuiltin(t *testing.T, test func(t *testing.T, family graph.Family, entry *Entry)) {
	for family, folder := range folders {
		entries, err := load(folder)
		if err != nil || len(entries) == 0 {
			t.Fatalf("%s: %d entries, error %v", folder, len(entries), err)
		}
		for _, entry := range entries {
			t.Run(folder+"/"+entry.Name, func(t *testing.T) { test(t, family, entry) })
		}
	}
}

func TestEveryEntryAppliesToItsExample(t *testing.T) {
	eachBuiltin(t, func(t *testing.T, family graph.Family, entry *Entry) {
		if entry.Example == "" {
			t.Fatal("the entry has no example")
		}
		got := match(nil, family, strings.Fields(entry.Example)...)
		if !got.gives(entry) && !slices.Contains(got.origins, entry.Role) {
			t.Errorf("the example has origins %v and matches %q", got.origins, got.names())
		}
	})
}

func TestOnlyTaskRolesApplyBeneathTheApplication(t *testing.T) {
	eachBuiltin(t, func(t *testing.T, family graph.Family, entry *Entry) {
		got := match(nil, family, strings.Fields("shop.Orders.place "+entry.Example)...)
		want := entry.Example != "" && slices.Contains(taskRoles, entry.Role)
		if got.gives(entry) != want {
			t.Errorf("under an application frame, the example of this %s entry matches %q", entry.Role, got.names())
		}
	})
}

func TestEntriesThatCanWarnGiveAdvice(t *testing.T) {
	eachBuiltin(t, func(t *testing.T, _ graph.Family, entry *Entry) {
		warns := []Role{Client, Connection, Stranded, BlockingCall, ServerWorker, MustNotBlock, Pins}
		if slices.Contains(warns, entry.Role) && entry.Remedy == "" && entry.FixedIn == "" && entry.Setting == "" {
			t.Error("the entry has no remedy, setting or fixed_in")
		}
	})
}

// A pool's thread that is not known to be idle makes a healthy process look busy or blocked.
func TestIdleThreadsAreKnownToBeIdle(t *testing.T) {
	document, err := os.ReadFile("testdata/idle-threads.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var threads []struct{ Pool, Wait, Stack string }
	if err := yaml.Unmarshal(document, &threads); err != nil || len(threads) == 0 {
		t.Fatalf("%d threads, error %v", len(threads), err)
	}
	for _, thread := range threads {
		got := match(nil, graph.JVM, strings.Fields(thread.Stack)...)
		inPool := slices.ContainsFunc(got.hits, func(hit Hit) bool { return hit.Name == thread.Pool })
		idle := slices.ContainsFunc(got.hits, func(hit Hit) bool {
			return hit.Role == Idle && (len(hit.Waits) == 0 || slices.Contains(hit.Waits, thread.Wait))
		})
		if !inPool || !idle {
			t.Errorf("an idle %s thread matches %q:\n%s", thread.Pool, got.names(), thread.Stack)
		}
	}
}

func TestOrigins(t *testing.T) {
	for _, test := range []struct {
		family         graph.Family
		function, file string
		want           Role
	}{
		{graph.Go, "sync.(*Mutex).Lock", "", Plumbing},
		{graph.Go, "net/http.(*Client).Do", "", Runtime},
		{graph.Go, "github.com/gin-gonic/gin.(*Context).Next", "", Library},
		{graph.Go, "github.com/nats-io/nats%2ego.(*Conn).Request", "", Library},
		{graph.Go, "github.com/acme/shop/vendor/github.com/lib/pq.(*conn).query", "", Library},
		{graph.Go, "github.com/acme/kit.Retry", "/go/pkg/mod/github.com/acme/kit@v1.2.0/retry.go", Library},
		{graph.Go, "github.com/acme/kit.Retry", "vendor/github.com/acme/kit/retry.go", Library},
		{graph.Go, "github.com/acme/shop.Place", "/src/shop/place.go", Application},
		{graph.Go, "main.run", "/go/pkg/mod/github.com/acme/tool@v1.0.0/main.go", Application},
		{graph.JVM, "java.util.concurrent.locks.LockSupport.park", "", Plumbing},
		{graph.JVM, "java.util.HashMap.get", "", Runtime},
		{graph.JVM, "org.postgresql.core.PGStream.receiveChar", "", Library},
		{graph.JVM, "com.acme.shaded.io.netty.channel.nio.NioEventLoop.run", "", Library},
		{graph.JVM, "io.github.resilience4j.retry.Retry.executeSupplier", "", Library},
		{graph.JVM, "io.github.acme.Shop.place", "", Application},
		{graph.JVM, "com.github.acme.Shop.place", "", Application},
		{graph.JVM, "com.example.Shop.place", "", Application},
		{graph.JVM, "org.example.Shop.place", "", Application},
	} {
		got := matchFrames(nil, test.family, graph.Frame{Function: test.function, File: test.file})
		if got.origins[0] != test.want {
			t.Errorf("%s in %q is %s, want %s", test.function, test.file, got.origins[0], test.want)
		}
	}
}

// Rules take the first hit of a role, so a pool must come before the primitive that it is built on.
func TestSpecificEntriesComeBeforeGeneralOnes(t *testing.T) {
	const borrow = "org.apache.commons.pool2.impl.GenericObjectPool.borrowObject"
	for _, test := range []struct {
		family graph.Family
		stack  []string
		want   string
	}{
		{graph.Go, []string{"golang.org/x/sync/semaphore.(*Weighted).Acquire", "github.com/jackc/puddle/v2.(*Pool[...]).acquire"}, "pgx pool"},
		{graph.JVM, []string{borrow, borrow, "org.apache.commons.dbcp2.PoolingDataSource.getConnection"}, "DBCP pool"},
		{graph.JVM, []string{borrow, borrow, "redis.clients.jedis.util.Pool.getResource"}, "Jedis pool"},
		{graph.JVM, []string{borrow, borrow, "shop.Printers.take"}, "commons-pool2 pool"},
		{graph.JVM, []string{"org.apache.tomcat.util.net.SocketProcessorBase.run", "java.util.concurrent.ThreadPoolExecutor.runWorker"}, "Tomcat request pool"},
	} {
		if got := match(nil, test.family, test.stack...); len(got.hits) == 0 || got.hits[0].Name != test.want {
			t.Errorf("%q matches %q, want %s first", test.stack, got.names(), test.want)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, folder := range folders {
		b.Run(folder, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				indexOf(folder)()
			}
		})
	}
}
