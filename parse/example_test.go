package parse_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"taskdump/parse"
)

func ExampleReader() {
	const journal = `May 02 10:00:00 n1 cartd[88]: listening on :8080
May 02 10:00:01 n1 cartd[88]: goroutine 1 [chan receive, 12 minutes]:
May 02 10:00:01 n1 cartd[88]: main.main()
May 02 10:00:01 n1 cartd[88]: #011/src/main.go:9 +0x2a
`
	incident, err := parse.Reader(context.Background(), "journal", strings.NewReader(journal))
	if err != nil {
		log.Fatal(err)
	}
	process := incident.Processes[0]
	for _, group := range process.Newest().Groups {
		top := process.Symbols.Frame(process.Symbols.Stack(group.Stack)[0])
		fmt.Println(group.Count, group.Kind, group.State(), "in", top.Function, "for", group.MaxAge.Duration())
	}
	// Output: 1 goroutine waiting in main.main for 12m0s
}

func ExampleFS() {
	profile := func(goroutines int) *fstest.MapFile {
		const layout = "goroutine profile: total %d\n%[1]d @ 0x48aaee 0x6bbe89 0x4923c1\n#\t0x6bbe88\tmain.work+0x2a\t/src/main.go:20\n"
		return &fstest.MapFile{Data: fmt.Appendf(nil, layout, goroutines)}
	}
	files := fstest.MapFS{"cart/1.txt": profile(10), "cart/2.txt": profile(90), "stock/1.txt": profile(12), "notes.md": {Data: []byte("It leaks.")}}
	incident, err := parse.FS(context.Background(), parse.Place{Path: "dumps", FS: files})
	if err != nil {
		log.Fatal(err)
	}
	for _, input := range incident.Inputs {
		fmt.Println(input.Path, input.Status)
	}
	for _, process := range incident.Processes {
		fmt.Println(process.Name, process.Newest().Total(), process.Grouping)
	}
	// Output:
	// dumps/cart/1.txt ok
	// dumps/cart/2.txt ok
	// dumps/notes.md skipped
	// dumps/stock/1.txt ok
	// cart 90 [2 files are taken for one process: they are in one folder. 2 snapshots are a series, ordered by their names.]
	// stock 12 []
}

func ExamplePaths() {
	incident, err := parse.Paths(context.Background(), []string{"no-such-dump.txt"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	input := incident.Inputs[0]
	fmt.Println(input.Path, input.Status, input.Problems)
	// Output: no-such-dump.txt failed [no such file or folder]
}
