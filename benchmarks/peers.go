//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/DataDog/gostackparse"
	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/exp/trace"
)

// A yardstick is what a row is timed against: the fastest other tool that we know for its input, the least
// that any reader must do, or taskdump's own plainest way to the same tasks.
type yardstick struct{ name, script string }

var (
	stackparse = yardstick{"gostackparse", `"$SELF" gostackparse "$1"`}
	jq         = yardstick{"jq group_by", `jq '[.threadDump.threadContainers[].threads[].stack] | group_by(.) | length' "$1"`}
	awk        = yardstick{"mawk group-by", `mawk -v RS= '{ n[substr($0, index($0, "\n"))]++ } END { print length(n) }' "$1"`}
	jfrView    = yardstick{"jfr view", `"$JDK25_HOME/bin/jfr" view pinned-threads "$1"`}
	pprofTop   = yardstick{"pprof -top", `"$PPROF" -top "$1" 2>&1`}

	floor       = yardstick{"floor", `"$SELF" floor "$1"`}
	gunzip      = yardstick{"gunzip alone", `"$SELF" gunzip "$1"`}
	traceEvents = yardstick{"x/exp/trace alone", `"$SELF" trace "$1"`}

	plainAnalysis = yardstick{"`analyze`", `"$TASKDUMP" ` + analyze}
	analyzeLive   = yardstick{"`analyze --pid`", `"$TASKDUMP" analyze --format json --count 1 --pid "$1"`}
	ownDump       = yardstick{"its own debug=2 dump", curl + `"$DUMP_URL"`}
	emptyPage     = yardstick{"an empty page", chromium + "about:blank"}
)

// clean is the analysis of the same tasks as a bare dump.
func clean(input string) yardstick {
	return yardstick{"the clean dump", `"$TASKDUMP" analyze --format json "$INPUTS/` + input + `"`}
}

func init() {
	roles["floor"], roles["gostackparse"] = hashLines, onFile(parseGoroutines)
	roles["gunzip"], roles["trace"] = onFile(decompress), onFile(decodeTrace)
}

func onFile(read func(io.Reader) error) func(path string) error {
	return func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return read(file)
	}
}

// hashLines is the floor: the least that any reader of lines must do, on one core.
func hashLines(root string) error {
	var sum uint64
	buffer := make([]byte, 256<<10)
	hashFile := onFile(func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		lines.Buffer(buffer, 1<<30)
		for lines.Scan() {
			sum ^= xxhash.Sum64(lines.Bytes())
		}
		return lines.Err()
	})
	err := eachFile(root, func(path string, _ fs.DirEntry) error { return hashFile(path) })
	fmt.Println(sum)
	return err
}

func parseGoroutines(r io.Reader) error {
	goroutines, problems := gostackparse.Parse(r)
	fmt.Println(len(goroutines), len(problems))
	return nil
}

func decompress(r io.Reader) error {
	text, err := gzip.NewReader(r)
	if err == nil {
		_, err = io.Copy(io.Discard, text)
	}
	return err
}

func decodeTrace(r io.Reader) error {
	events, err := trace.NewReader(bufio.NewReaderSize(r, 64<<10))
	for err == nil {
		_, err = events.ReadEvent()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
