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
type yardstick struct {
	name, script string
	input        string // if it is not the row's
}

var (
	stackparse = yardstick{name: "gostackparse", script: `"$SELF" gostackparse "$1"`}
	jq         = yardstick{name: "jq group_by", script: `jq '[.threadDump.threadContainers[].threads[].stack] | group_by(.) | length' "$1"`}
	jqResults  = yardstick{name: "zstd and jq", script: `zstd -dc "$1"/*.zst | jq empty`}
	awk        = yardstick{name: "mawk group-by", script: `mawk -v RS= '{ n[substr($0, index($0, "\n"))]++ } END { print length(n) }' "$1"`}
	jfrView    = yardstick{name: "jfr view", script: `"$JDK25_HOME/bin/jfr" view pinned-threads "$1"`}
	pprofTop   = yardstick{name: "pprof -top", script: `"$PPROF" -top "$1" 2>&1`}

	floor       = yardstick{name: "floor", script: `"$SELF" floor "$1"`}
	gunzip      = yardstick{name: "gunzip alone", script: `"$SELF" gunzip "$1"`}
	traceEvents = yardstick{name: "x/exp/trace alone", script: `"$SELF" trace "$1"`}

	plainAnalysis = yardstick{name: "`analyze`", script: `"$TASKDUMP" ` + analyze}
	analyzeLive   = yardstick{name: "`analyze --pid`", script: `"$TASKDUMP" analyze --format json --count 1 --pid "$1"`}
	ownDump       = yardstick{name: "its own debug=2 dump", script: curl + `"$DUMP_URL"`}
	emptyPage     = yardstick{name: "an empty page", script: chromium + "about:blank"}
)

// clean is the analysis of the same tasks as a bare dump.
func clean(input string) yardstick {
	return yardstick{name: "the clean dump", script: `"$TASKDUMP" analyze --format json "$INPUTS/` + input + `"`, input: input}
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
