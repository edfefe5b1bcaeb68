//go:build linux

// Command benchmarks times the taskdump program on large and awkward inputs that it makes itself, each
// beside a yardstick, and prints the tables in docs/performance.md.
//
//	go run -C benchmarks . [-runs N] [-update FILE] [PATTERN]
//	go run -C benchmarks . [-runs N] [-update FILE] -live
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 3 && roles[os.Args[1]] != nil {
		check(roles[os.Args[1]](os.Args[2]))
		return
	}
	cache, err := os.UserCacheDir()
	check(err)
	dir := flag.String("inputs", filepath.Join(cache, "taskdump-benchmarks"), "where the inputs are kept between runs (about 12 GB)")
	runs := flag.Int("runs", 5, "the runs of each command, of which the median is shown; 0 only makes the inputs")
	update := flag.String("update", "", "replace the table in this Markdown `FILE`")
	live := flag.Bool("live", false, "time the ways to read a running Go process instead")
	flag.Parse()
	if *runs < 1 && (*live || *update != "") {
		log.Fatal("a table needs at least one run")
	}
	wanted, err := regexp.Compile(flag.Arg(0))
	check(err)

	check(os.MkdirAll(*dir, 0o755))
	b := bench{dir: *dir, runs: *runs, taskdump: filepath.Join(*dir, "taskdump")}
	goCommand("build", "-C", "..", "-o", b.taskdump, "./cmd/taskdump")
	var made string
	if *live {
		made, err = b.liveTable()
	} else {
		made, err = b.mainTable(slices.DeleteFunc(rows, func(r row) bool { return !wanted.MatchString(r.name) }))
	}
	if fmt.Print(made); made != "" && *update != "" {
		err = errors.Join(err, replaceTable(*update, made))
	}
	check(err)
}

// mainTable leaves out a row that fails, so that the others' minutes are not lost, and returns its error too.
func (b bench) mainTable(rows []row) (string, error) {
	for _, r := range rows {
		if err := b.prepare(r); err != nil {
			return "", err
		}
	}
	if b.runs == 0 {
		return "", nil
	}
	pprof := goCommand("tool", "-n", "pprof") // Without the go command's own start.
	url, stop, err := b.serve()
	if err != nil {
		return "", err
	}
	defer stop()
	b.environment = []string{"PPROF=" + pprof, "TASKDUMP_SERVER=" + url}
	var results []result
	var failures []error
	for _, r := range rows {
		measured, err := b.measure(r)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
			continue
		}
		log.Print(measured)
		results = append(results, measured)
	}
	return table(results), errors.Join(failures...)
}

func goCommand(arguments ...string) string {
	command := exec.Command("go", arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	check(err)
	return strings.TrimSpace(string(output))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
