//go:build linux

package main

// A row is one line of the table.
type row struct {
	name, input string
	tasks       int    // what the JSON report must count, unless zero
	command     string // taskdump's arguments, if they are not those of a plain analysis
	peer        peer
}

// A peer is the fastest other way that we know to read an input. It only parses or groups.
type peer struct{ name, script string }

var (
	stackparse = peer{"gostackparse", `"$SELF" gostackparse "$1"`}
	jq         = peer{"jq group_by", `jq '[.threadDump.threadContainers[].threads[].stack] | group_by(.) | length' "$1"`}
	awk        = peer{"mawk group-by", `mawk -v RS= '{ n[substr($0, index($0, "\n"))]++ } END { print length(n) }' "$1"`}
	jfrView    = peer{"jfr view", `"$JDK25_HOME/bin/jfr" view pinned-threads "$1"`}
	pprofTop   = peer{"pprof -top", `go tool pprof -top "$1" 2>&1`}
)

const many = 100_000

var rows = []row{
	{name: "Go debug=2", input: "go.txt", tasks: many, peer: stackparse},
	{name: "jcmd JSON", input: "jcmd.json", tasks: many, peer: jq},
	{name: "jcmd plain", input: "jcmd.txt", tasks: many, peer: awk},
	{name: "DebugProbes", input: "probes.txt", tasks: many, peer: awk},
	{name: "JFR, a million pins", input: "pins.jfr", peer: jfrView},
	{name: "Go protobuf, 100,000 stacks", input: "goroutine.pb.gz", tasks: many, peer: pprofTop},

	{name: "small: Go", input: "go-small.txt", tasks: 70},
	{name: "small: jstack", input: "jstack-small.txt", tasks: 60},
	{name: "large: 1 million goroutines", input: "go-million.txt", tasks: 10 * many},
	{name: "large: 1 million coroutines", input: "probes-million.txt", tasks: 10 * many},

	{name: "varied: 100,000 stacks, Go", input: "go-distinct.txt", tasks: many, peer: stackparse},
	{name: "varied: 100,000 stacks, jcmd JSON", input: "jcmd-distinct.json", tasks: many},
	{name: "varied: 100,000 stacks, jcmd plain", input: "jcmd-distinct.txt", tasks: many, peer: awk},
	{name: "varied: 100,000 stacks, DebugProbes", input: "probes-distinct.txt", tasks: many, peer: awk},
	{name: "varied: labels on every task", input: "go-labels.txt", tasks: many},
	{name: "varied: 1,000 frames deep", input: "jstack-deep.txt", tasks: 3000, peer: awk},
	{name: "varied: lock chain of 100,000", input: "jstack-chain.txt", tasks: many},
	{name: "varied: series of 100", input: "series", tasks: 2000},
	{name: "varied: series of 300,000 stacks", input: "series-distinct", tasks: many},
	{name: "varied: fleet of 1,000", input: "fleet", tasks: 140_000},

	{name: "format: Go debug=1", input: "go-debug1.txt", tasks: many},
	{name: "format: execution trace", input: "trace.out"},
	{name: "format: jstack", input: "jstack.txt", tasks: many, peer: awk},
	{name: "format: VisualVM", input: "visualvm.txt", tasks: many},
	{name: "format: ThreadInfo", input: "threadinfo.txt", tasks: many},
	{name: "format: actuator JSON", input: "actuator.json", tasks: many},
	{name: "format: javacore", input: "javacore.txt", tasks: many},
	{name: "format: Android", input: "android.txt", tasks: many},
	{name: "format: IntelliJ coroutines", input: "intellij.txt", tasks: many},

	{name: "wrapping: gzip", input: "go.txt.gz", tasks: many},
	{name: "wrapping: zstd", input: "go.txt.zst", tasks: many},
	{name: "wrapping: stdin", input: "go.txt", tasks: many, command: `analyze --format json - <"$1"`},
	{name: "wrapping: prefix, Go", input: "go-prefixed.log", tasks: many},
	{name: "wrapping: prefix, jcmd plain", input: "jcmd-prefixed.log", tasks: many},
	{name: "wrapping: JSON lines", input: "go-records.log", tasks: many},
	{name: "wrapping: inside a 2 GB log", input: "haystack.log", tasks: 70},

	{name: "output: text", input: "go.txt", command: `analyze "$1"`},
	{name: "output: Markdown", input: "go.txt", command: `analyze --format markdown "$1"`},
	{name: "output: HTML", input: "go.txt", command: `analyze --format html "$1"`},
	{name: "output: HTML, 100,000 stacks", input: "go-distinct.txt", command: `analyze --format html "$1"`},
	{name: "output: pprof", input: "go.txt", command: `analyze --format pprof "$1"`},
	{name: "output: tasks", input: "go.txt", command: `tasks "$1"`},
	{name: "output: diff", input: "go.txt", command: `diff "$1" "$1"`},
	{name: "output: batch of 1,000", input: "fleet", command: `batch "$1" --out "$SCRATCH" 2>&1`},
}
