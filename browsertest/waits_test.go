//go:build browser

package browsertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// thread is one entry of jstack's. The later the id, the younger the thread and the more CPU time it has used.
func thread(name string, id int, state string, lines ...string) string {
	return fmt.Sprintf("%q #%d prio=5 os_prio=0 cpu=%d.00ms elapsed=%d.00s tid=0x1%[2]d nid=0x2%[2]d\n   java.lang.Thread.State: %[5]s\n\t%s\n\n",
		name, id, 10*id, 1000-id, state, strings.Join(append(lines, "at java.lang.Thread.run(java.base@17.0.15/Thread.java:840)"), "\n\t"))
}

func jstack(threads ...string) string {
	return "Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode, sharing):\n\n" + strings.Join(threads, "") + "JNI global refs: 5, weak refs: 0\n"
}

// bankDump has the threads 3, 7 and 13 in a cycle, and three more with the same stack behind them.
func bankDump() string {
	transfer := func(id, holds, wants int) string {
		return thread(fmt.Sprint("pool-1-thread-", id), id, "BLOCKED (on object monitor)", "at bank.Bank.transfer(Bank.java:6)",
			fmt.Sprintf("- waiting to lock <0x00000007000000a%d> (a bank.Account)", wants), fmt.Sprintf("- locked <0x00000007000000a%d> (a bank.Account)", holds))
	}
	return jstack(transfer(3, 1, 2), transfer(7, 2, 3), transfer(13, 3, 1), transfer(20, 4, 1), transfer(21, 5, 4), transfer(22, 6, 3),
		thread("clock", 30, "TIMED_WAITING (sleeping)", "at java.lang.Thread.sleep(java.base@17.0.15/Native Method)", "at bank.Clock.tick(Clock.java:9)"),
		thread("mail", 31, "WAITING (on object monitor)", "at java.lang.Object.wait(java.base@17.0.15/Native Method)", "at bank.Mail.next(Mail.java:9)"))
}

func tomcatDump() string {
	var threads []string
	for id := 1; id <= 200; id++ {
		threads = append(threads, thread(fmt.Sprint("http-nio-8080-exec-", id), id, "RUNNABLE",
			"at sun.nio.ch.SocketDispatcher.read0(java.base@17.0.15/Native Method)",
			"at sun.nio.ch.NioSocketImpl.read(java.base@17.0.15/NioSocketImpl.java:355)",
			"at sun.net.www.http.HttpClient.parseHTTPHeader(java.base@17.0.15/HttpClient.java:826)",
			"at sun.net.www.http.HttpClient.parseHTTP(java.base@17.0.15/HttpClient.java:761)",
			"at java.net.URL.openStream(java.base@17.0.15/URL.java:1161)",
			"at com.northwind.portal.RatesClient.lookup(Portal.java:21)",
			"at jakarta.servlet.http.HttpServlet.service(HttpServlet.java:564)",
			"at org.apache.catalina.core.StandardWrapperValve.invoke(StandardWrapperValve.java:167)",
			"at org.apache.catalina.connector.CoyoteAdapter.service(CoyoteAdapter.java:344)",
			"at org.apache.tomcat.util.net.SocketProcessorBase.run(SocketProcessorBase.java:52)",
			"at org.apache.tomcat.util.threads.ThreadPoolExecutor.runWorker(ThreadPoolExecutor.java:1190)",
			"at org.apache.tomcat.util.threads.ThreadPoolExecutor$Worker.run(ThreadPoolExecutor.java:659)",
			"at org.apache.tomcat.util.threads.TaskThread$WrappingRunnable.run(TaskThread.java:63)"))
	}
	return jstack(threads...)
}

func (b *tab) wantTexts(selector string, want ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) {
		b.t.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func TestWaitsShowEachMemberOfACycle(t *testing.T) {
	b := openDump(t, bankDump(), "")
	b.click(`.action[href^="#waits"]`)
	b.wantTexts(".node.cause .title", `"pool-1-thread-3"`, `"pool-1-thread-7"`, `"pool-1-thread-13"`)
	b.wantTexts(".node.cause .next", `waits for: "pool-1-thread-7"`, `waits for: "pool-1-thread-13"`, `waits for: "pool-1-thread-3"`)
	b.wantText(".node.cause", "holds Account 0x7000000a2 wants Account 0x7000000a3")
	b.wantTexts(".node:not(.cause) .title", "2 threads", `"pool-1-thread-22"`)
	b.wantCount(".edge.cycle", 3)

	b.click(".node.cause")
	b.wantText("[role=status]", "1 of 8 tasks")
	b.wantText(".openable", "pool-1-thread-3", "cause of deadlock")
	b.wantText(".site", "Bank.transfer (Bank.java:6)")
	b.back()
	b.click(".node:not(.cause)")
	b.wantTexts(".members bdi", "pool-1-thread-20", "pool-1-thread-21")
}

func TestAThreadsNameInAFindingLeadsToItsStack(t *testing.T) {
	b := openDump(t, bankDump(), "")
	b.wantText(".finding dd a", `"pool-1-thread-3"`, `"pool-1-thread-7"`, `"pool-1-thread-13"`)
	b.click(".finding dd a")
	b.wantTexts(".members bdi", "pool-1-thread-3")

	b = openCase(t, "jvm21-self-waiting-pool", "")
	b.click(".finding h2 a")
	b.wantText(".openable", "cause of deadlock")
}

func TestWaitsDrawTheResources(t *testing.T) {
	b := openDump(t, tomcatDump(), "")
	b.click(`.action[href^="#waits"]`)
	b.wantTexts(".node .title", "any new requests", "Tomcat request pool (200 of 200 busy)", "200 requests", "peer")
	b.wantText(".node:has(.badge)", "RatesClient.lookup:21", "HTTP call")
	b.wantCount(".edge", 3)

	b = openCase(t, "go-deadlock-sigquit", "#waits")
	b.wantCount(".edge.inferred.cycle", 2)
	b = openCase(t, "spring-hikari-exhausted", "#waits")
	b.wantText(".node.resource", "Hikari")
	b.wantCount(".cycle", 0)
}

func TestOnlyTheBlamedTasksAreACause(t *testing.T) {
	b := openDump(t, bankDump(), "#tasks")
	b.wantTexts(".openable .badge:not(:empty):is(a)", "3 of 6: cause of deadlock", "3 of 6: blocked by deadlock")
	b.search("pool-1-thread-20")
	b.wantTexts(".openable a.badge", "blocked by deadlock")
	b.search("transfer")
	b.choose("[name=only]", "Causes only")
	b.wantTexts(".members bdi", "pool-1-thread-3", "pool-1-thread-7", "pool-1-thread-13")
}

func TestAHintBlamesNobody(t *testing.T) {
	b := openCase(t, "jvm25-healthy-synchronized-io", "")
	b.wantText(".finding .badge.info", "nfo")
	b.visitViews(func(view string) {
		if text := strings.Join(b.texts("#drawn"), ""); strings.Contains(text, "cause of") || len(b.texts("#drawn :is(.critical, .at-fault)")) > 0 {
			t.Errorf("%s blames a task: %.300s", view, text)
		}
	})
	b.click("[data-view=tasks]")
	b.wantText(".openable .badge.info", "hint of")
}
