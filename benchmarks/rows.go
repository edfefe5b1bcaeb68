//go:build linux

package main

// A row is one line of the table. In its scripts, $1 is the input, or without one the pid of a running service.
type row struct {
	name, input string
	alsoReads   string    // another input, in $INPUTS
	tasks       int       // what the JSON report must count, unless zero
	outputHas   string    // a pattern that some line of the output must match
	arguments   string    // taskdump's, if they are not those of a plain analysis
	script      string    // what to run in place of taskdump
	elsewhere   bool      // the work is another process's, so the script's CPU time and memory say nothing
	against     yardstick // by default the floor
}

const (
	many    = 100_000
	analyze = `analyze --format json "$1"`
	curl    = `curl --silent --show-error --fail --noproxy '*' `

	// Chromium can resolve no name, so it reaches only the file. It does not start as root with its sandbox.
	chromium  = `chromium --headless --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server --user-data-dir="$SCRATCH" --dump-dom 2>/dev/null `
	openPage  = chromium + `--virtual-time-budget=10000 "file://$1#tasks"`
	pageShown = `<body[^>]* data-shown="#tasks"`
)

var rows = []row{
	{name: "Go debug=2", input: "go.txt", tasks: many, against: stackparse},
	{name: "jcmd JSON", input: "jcmd.json", tasks: many, against: jq},
	{name: "jcmd plain", input: "jcmd.txt", tasks: many, against: awk},
	{name: "DebugProbes", input: "probes.txt", tasks: many, against: awk},
	{name: "JFR, a million pins", input: "pins.jfr", against: jfrView},

	{name: "small: Go", input: "go-small.txt", tasks: 70},
	{name: "small: jstack", input: "jstack-small.txt", tasks: 60},
	{name: "large: 1 million goroutines", input: "go-million.txt", tasks: 10 * many},
	{name: "large: 1 million coroutines", input: "probes-million.txt", tasks: 10 * many, against: awk},

	{name: "100,000 stacks: Go debug=2", input: "go-distinct.txt", tasks: many, against: stackparse},
	{name: "100,000 stacks: Go debug=1", input: "go-debug1.txt", tasks: many, against: clean("go-distinct.txt")},
	{name: "100,000 stacks: Go protobuf", input: "goroutine.pb.gz", tasks: many, against: pprofTop},
	{name: "100,000 stacks: jcmd JSON", input: "jcmd-distinct.json", tasks: many},
	{name: "100,000 stacks: jcmd plain", input: "jcmd-distinct.txt", tasks: many, against: awk},
	{name: "100,000 stacks: DebugProbes", input: "probes-distinct.txt", tasks: many, against: awk},

	{name: "shape: labels on every task", input: "go-labels.txt", tasks: many},
	{name: "shape: 1,000 frames deep", input: "jstack-deep.txt", tasks: 3000, against: awk},
	{name: "shape: lock chain of 100,000", input: "jstack-chain.txt", tasks: many, against: awk},
	{name: "shape: series of 100", input: "series", tasks: 2000},
	{name: "shape: series of 300,000 stacks", input: "series-distinct", tasks: many},
	{name: "shape: fleet of 1,000", input: "fleet", tasks: 140_000},

	{name: "format: execution trace", input: "trace.out", against: traceEvents},
	{name: "format: Delve", input: "delve.txt", tasks: many},
	{name: "format: jstack", input: "jstack.txt", tasks: many, against: awk},
	{name: "format: VisualVM", input: "visualvm.txt", tasks: many, against: awk},
	{name: "format: ThreadInfo", input: "threadinfo.txt", tasks: many, against: awk},
	{name: "format: actuator JSON", input: "actuator.json", tasks: many},
	{name: "format: javacore", input: "javacore.txt", tasks: many},
	{name: "format: Android", input: "android.txt", tasks: many},
	{name: "format: IntelliJ coroutines", input: "intellij.txt", tasks: many, against: awk},

	{name: "wrapping: gzip", input: "go.txt.gz", tasks: many, against: gunzip},
	{name: "wrapping: zstd", input: "go.txt.zst", tasks: many, against: clean("go.txt")},
	{name: "wrapping: stdin", input: "go.txt", tasks: many, arguments: `analyze --format json - <"$1"`, against: clean("go.txt")},
	{name: "wrapping: prefix, Go", input: "go-prefixed.log", tasks: many, against: clean("go.txt")},
	{name: "wrapping: prefix, jcmd plain", input: "jcmd-prefixed.log", tasks: many, against: clean("jcmd.txt")},
	{name: "wrapping: Docker's JSON lines", input: "go-records.log", tasks: many, against: clean("go.txt")},
	{name: "wrapping: a logger's JSON lines", input: "go-logger.log", tasks: many, against: clean("go.txt")},
	{name: "wrapping: Kubernetes' log file", input: "go-cri.log", tasks: many, against: clean("go.txt")},
	{name: "wrapping: inside a 2 GB log", input: "haystack.log", tasks: 70},

	{name: "output: text", input: "go.txt", arguments: `analyze "$1"`, against: plainAnalysis},
	{name: "output: Markdown", input: "go.txt", arguments: `analyze --format markdown "$1"`, against: plainAnalysis},
	{name: "output: HTML", input: "go.txt", arguments: `analyze --format html "$1"`, against: plainAnalysis},
	{name: "output: HTML, 100,000 stacks", input: "go-distinct.txt", arguments: `analyze --format html "$1"`, against: plainAnalysis},
	{name: "output: pprof", input: "go.txt", arguments: `analyze --format pprof "$1"`, against: plainAnalysis},
	{name: "output: JUnit", input: "go.txt", arguments: `analyze --format junit "$1"`, outputHas: "<testcase", against: plainAnalysis},
	{name: "output: SARIF", input: "go.txt", arguments: `analyze --format sarif "$1"`, outputHas: "ruleId", against: plainAnalysis},
	{name: "output: redacted", input: "go-labels.txt", tasks: many, arguments: `analyze --redact --format json "$1"`, against: plainAnalysis},

	{name: "command: `tasks`", input: "go.txt", arguments: `tasks "$1"`, against: plainAnalysis},
	{name: "command: `diff` of two dumps", input: "go.txt", arguments: `diff "$1" "$1"`, against: plainAnalysis},
	{name: "command: `upload`", input: "go.txt", arguments: `upload "$1" 2>&1`, against: plainAnalysis},
	{name: "command: `upload`, jcmd JSON", input: "jcmd.json", arguments: `upload "$1" 2>&1`, against: plainAnalysis},
	{name: "command: `serve`, a POST", input: "go.txt", elsewhere: true, against: plainAnalysis,
		script: curl + `-X POST -T "$1" "$TASKDUMP_SERVER/api/v1/reports"`},
	{name: "command: `mcp`, one `analyze`", input: "go.txt", script: `"$SELF" mcp "$1"`, against: plainAnalysis},
	{name: "command: `batch` of 1,000", input: "fleet", arguments: `batch "$1" --out "$SCRATCH" 2>&1`, against: plainAnalysis},

	{name: "history: `merge` of 200 instances over 7 nights", input: "nights", arguments: `merge --format json "$1"`, against: jqResults},
	{name: "history: `--fail-on` with a baseline", input: "go.txt", alsoReads: "baseline.json", tasks: many, against: plainAnalysis,
		arguments: analyze + ` --baseline "$INPUTS/baseline.json" --fail-on warning`},

	{name: "memory: a core file", input: "crash", tasks: serviceTasks, arguments: `analyze --format json "$1/core" "$1/service"`, against: clean("go.txt")},
	{name: "memory: the file that `capture` keeps", input: "capture", tasks: serviceTasks, against: clean("go.txt")},
	{name: "live: `capture --pid`", arguments: `capture --count 1 --pid "$1" -o "$SCRATCH" 2>&1`, against: analyzeLive},
	{name: "live: `tasks --pid`", arguments: `tasks --count 1 --pid "$1"`, against: analyzeLive},
	{name: "live: `watch --pid`, from its start to an incident", script: `"$SELF" watch "$1"`, against: analyzeLive},

	{name: "page: opened in Chromium", input: "go.html", script: openPage, outputHas: pageShown, elsewhere: true, against: emptyPage},
	{name: "page: opened in Chromium, 100,000 stacks", input: "go-distinct.html", script: openPage, outputHas: pageShown, elsewhere: true, against: emptyPage},
}
