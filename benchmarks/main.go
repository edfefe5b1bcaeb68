//go:build linux

// Command benchmarks times the taskdump program on large and awkward inputs that it makes itself,
// beside a peer where there is one, and prints the table in docs/performance.md.
//
//	go run -C benchmarks . [-runs N] [PATTERN]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 3 && roles[os.Args[1]] != nil {
		check(roles[os.Args[1]](os.Args[2]))
		return
	}
	cache, err := os.UserCacheDir()
	check(err)
	dir := flag.String("inputs", filepath.Join(cache, "taskdump-benchmarks"), "where the inputs are kept between runs (about 9 GB)")
	runs := flag.Int("runs", 5, "the runs of each command; the median is shown")
	flag.Parse()
	wanted := regexp.MustCompile(flag.Arg(0))

	check(os.MkdirAll(*dir, 0o755))
	b := bench{dir: *dir, runs: *runs, taskdump: filepath.Join(*dir, "taskdump")}
	build := exec.Command("go", "build", "-C", "..", "-o", b.taskdump, "./cmd/taskdump")
	build.Stderr = os.Stderr
	check(build.Run())

	fmt.Println("| Case | Input | Time | CPU | Peak memory | × floor | Peer |\n|---|--:|--:|--:|--:|--:|---|")
	for _, r := range rows {
		if wanted.MatchString(r.name) {
			line, err := b.measure(r)
			if err != nil {
				log.Fatalf("%s: %v", r.name, err)
			}
			fmt.Println(line)
		}
	}
	if wanted.MatchString(liveName) {
		check(b.measureLive())
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
