//go:build linux

package main

import (
	"bufio"
	"fmt"
	"strings"
)

// A javaFrame is a call as the JVM's formats name it.
type javaFrame struct {
	class, method, file string
	line                int
}

func (f javaFrame) String() string {
	return fmt.Sprintf("%s.%s(%s:%d)", f.class, f.method, f.file, f.line)
}

func jdk(class, method string) javaFrame {
	return javaFrame{class, method, class[strings.LastIndexByte(class, '.')+1:] + ".java", 100 + 7*len(method)}
}

var (
	park      = jdk("java.util.concurrent.locks.LockSupport", "park")
	javaWaits = [kindsOfWait][]javaFrame{
		{park, jdk("java.util.concurrent.LinkedBlockingQueue", "take")},
		{park, jdk("java.util.concurrent.CompletableFuture", "waitingGet"), jdk("java.util.concurrent.CompletableFuture", "get")},
		{jdk("java.lang.Thread", "sleep")},
		{park, jdk("sun.nio.ch.NioSocketImpl", "park"), jdk("sun.nio.ch.NioSocketImpl", "read")},
	}
)

func (t task) own(extension string) []javaFrame {
	frames := make([]javaFrame, len(t.frames))
	for i, f := range t.frames {
		frames[i] = javaFrame{"com.example.mart." + f.area + "." + f.class, strings.ToLower(f.method), f.class + extension, f.line}
	}
	return frames
}

func (t task) java() []javaFrame {
	return append(append(append([]javaFrame{}, javaWaits[t.wait]...), t.own(".java")...), jdk("java.lang.Thread", "run"))
}

// unmounted is the stack of a virtual thread that has left its carrier.
func (t task) unmounted() []javaFrame {
	return append([]javaFrame{jdk("java.lang.VirtualThread", "park")}, t.java()...)
}

func lines(w *bufio.Writer, prefix string, frames []javaFrame) {
	for _, f := range frames {
		fmt.Fprint(w, prefix, f, "\n")
	}
}

// comma returns what separates item i of a JSON array from the one before.
func comma(i int) string { return ","[:min(i, 1)] }

func (t task) time() string {
	return fmt.Sprintf("2026-03-02T09:15:%02d.%09dZ", 10+t.id/50_000, t.id%50_000*20_000)
}

const (
	waiting   = "   java.lang.Thread.State: WAITING (parking)\n"
	hotSpot   = "2026-03-02 09:15:10\nFull thread dump OpenJDK 64-Bit Server VM (21.0.5+11 mixed mode, sharing):\n\n"
	condition = "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject"
)

var jcmdJSON = dialect{
	head: `{
  "threadDump": {
    "processId": "4711",
    "time": "2026-03-02T09:15:10Z",
    "runtimeVersion": "25.0.1+8",
    "threadContainers": [
      {
        "container": "<root>",
        "parent": null,
        "owner": null,
        "threads": [`,
	tail: "\n        ]\n      }\n    ]\n  }\n}\n",
	task: func(w *bufio.Writer, _ workload, t task) {
		fmt.Fprintf(w, `%s
          {
            "tid": "%d",
            "time": "%s",
            "virtual": true,
            "name": "request-%[2]d",
            "state": "WAITING",
            "parkBlocker": {
              "object": "%[4]s@%[5]x"
            },
            "stack": [`, comma(t.id-firstID), t.id, t.time(), condition, t.random.Int32())
		for i, f := range t.unmounted() {
			fmt.Fprintf(w, "%s\n              \"%s\"", comma(i), f)
		}
		fmt.Fprint(w, "\n            ]\n          }")
	},
}

var jcmdPlain = dialect{head: "4711\n2026-03-02T09:15:10Z\n25.0.1+8\n\n", task: func(w *bufio.Writer, _ workload, t task) {
	fmt.Fprintf(w, "#%d \"request-%[1]d\" virtual WAITING %s\n", t.id, t.time())
	lines(w, "    at ", t.unmounted())
	fmt.Fprintln(w)
}}

var jstack = dialect{head: hotSpot, tail: "JNI global refs: 15, weak refs: 0\n\n", task: func(w *bufio.Writer, c workload, t task) {
	fmt.Fprintf(w, `"worker-%d" #%[1]d [%[1]d] prio=5 os_prio=0 cpu=%.2fms elapsed=61.20s tid=%#016x nid=%[1]d waiting on condition  [%#016[3]x]`+"\n",
		t.id, 50*t.random.Float64(), 0x7f5224000000+t.id<<12)
	frames := t.java()
	switch {
	case c.chained && t.id-firstID+1 < c.tasks:
		frames = t.own(".java")
		fmt.Fprintf(w, "   java.lang.Thread.State: BLOCKED (on object monitor)\n\tat %s\n\t- waiting to lock <%#016x> (a java.lang.Object)\n", frames[0], (t.id+1)<<4)
	default:
		fmt.Fprintf(w, "%s\tat %s\n\t- parking to wait for  <%#016x> (a %s)\n", waiting, frames[0], 1<<32+t.id<<4, condition)
	}
	lines(w, "\tat ", frames[1:])
	if c.chained {
		fmt.Fprintf(w, "\t- locked <%#016x> (a java.lang.Object)\n", t.id<<4)
	}
	fmt.Fprintln(w)
}}

// listing is a dialect of a header, in which the task's id is the only variable, and "at" lines.
func listing(head, header, prefix, tail string) dialect {
	return dialect{head: head, tail: tail, task: func(w *bufio.Writer, _ workload, t task) {
		fmt.Fprintf(w, header, t.id)
		lines(w, prefix, t.java())
		fmt.Fprintln(w)
	}}
}

var (
	visualVM   = listing(hotSpot, "\"worker-%d\" - Thread t@%[1]d\n"+waiting, "\tat ", "")
	threadInfo = listing("", "\"worker-%d\" prio=5 Id=%[1]d WAITING\n", "\tat app//", "")
	android    = listing("----- pid 4711 at 2026-03-02 09:15:10.120+0000 -----\n\nDALVIK THREADS (100000):\n",
		"\"worker-%d\" prio=5 tid=%[1]d Waiting\n  | group=\"main\" sCount=1 ucsCount=0 flags=1 obj=%#[1]x self=%#[1]x\n", "  at ", "----- end 4711 -----\n")
)

var actuator = dialect{head: `{"threads":[`, tail: "]}", task: func(w *bufio.Writer, _ workload, t task) {
	fmt.Fprintf(w, `%s{"threadName":"worker-%d","threadId":%[2]d,"lockName":null,"lockOwnerId":-1,"threadState":"WAITING","stackTrace":[`, comma(t.id-firstID), t.id)
	for i, f := range t.java() {
		fmt.Fprintf(w, `%s{"methodName":%q,"fileName":%q,"lineNumber":%d,"className":%q}`, comma(i), f.method, f.file, f.line, f.class)
	}
	fmt.Fprint(w, `],"lockedMonitors":[],"lockedSynchronizers":[]}`)
}}

var javacore = dialect{
	head: "0SECTION       TITLE subcomponent dump routine\n0SECTION       THREADS subcomponent dump routine\n",
	tail: "0SECTION       Javadump End section\n",
	task: func(w *bufio.Writer, _ workload, t task) {
		fmt.Fprintf(w, "3XMTHREADINFO      \"worker-%d\" J9VMThread:0x%08[1]X, omrthread_t:0x%[1]X, java/lang/Thread:0x%[1]X, state:P, prio=5\n"+
			"3XMJAVALTHREAD            (java/lang/Thread getId:0x%[1]X, isDaemon:false)\n", t.id)
		for _, f := range t.java() {
			f.class = strings.ReplaceAll(f.class, ".", "/")
			fmt.Fprint(w, "4XESTACKTRACE                at ", f, "\n")
		}
		fmt.Fprintln(w, "NULL")
	},
}

var probes = dialect{head: "Coroutines dump 2026/03/02 09:15:10\n", task: func(w *bufio.Writer, _ workload, t task) {
	fmt.Fprintf(w, "\nCoroutine \"session#%d\":StandaloneCoroutine{Active}@%x, state: SUSPENDED\n", t.id, t.random.Int32())
	lines(w, "\tat ", t.own(".kt"))
}}

var intellij = dialect{head: "---------- Coroutine dump ----------\n\n", task: func(w *bufio.Writer, _ workload, t task) {
	fmt.Fprintf(w, "- \"scan\":StandaloneCoroutine{Active}@%x, state: SUSPENDED [Dispatchers.Default]\n", t.id)
	lines(w, "\tat ", t.own(".kt"))
	fmt.Fprintln(w)
}}
