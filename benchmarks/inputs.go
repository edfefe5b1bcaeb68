//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

type content = func(*bufio.Writer) error

var (
	goService   = workload{tasks: many, stacks: 2000, depth: 11}
	javaService = workload{tasks: many, stacks: 2000, depth: 30}
	goSmall     = workload{tasks: 70, stacks: 30, depth: 11}
)

var files = map[string]content{
	"go.txt":              goTraceback.of(goService),
	"go-small.txt":        goTraceback.of(goSmall),
	"go-million.txt":      goTraceback.of(workload{tasks: 10 * many, stacks: 2000, depth: 11}),
	"go-distinct.txt":     goTraceback.of(workload{tasks: many, stacks: many, depth: 11}),
	"go-labels.txt":       goTraceback.of(workload{tasks: many, stacks: 2000, depth: 11, labels: true}),
	"go-debug1.txt":       goDebug1.of(workload{tasks: many, stacks: many, depth: 11}),
	"goroutine.pb.gz":     goProtobuf(workload{tasks: many, stacks: many, depth: 11}),
	"delve.txt":           delve.of(goService),
	"trace.out":           executionTrace,
	"jcmd.json":           jcmdJSON.of(javaService),
	"jcmd-distinct.json":  jcmdJSON.of(workload{tasks: many, stacks: many, depth: 30}),
	"jcmd-distinct.txt":   jcmdPlain.of(workload{tasks: many, stacks: many, depth: 30}),
	"jcmd.txt":            jcmdPlain.of(javaService),
	"jstack.txt":          jstack.of(javaService),
	"jstack-small.txt":    jstack.of(workload{tasks: 60, stacks: 30, depth: 22}),
	"jstack-deep.txt":     jstack.of(workload{tasks: 3000, stacks: 1000, depth: 1000}),
	"jstack-chain.txt":    jstack.of(workload{tasks: many, stacks: 2000, depth: 8, chained: true}),
	"visualvm.txt":        visualVM.of(javaService),
	"threadinfo.txt":      threadInfo.of(javaService),
	"android.txt":         android.of(javaService),
	"actuator.json":       actuator.of(javaService),
	"javacore.txt":        javacore.of(javaService),
	"probes.txt":          probes.of(workload{tasks: many, stacks: 1000, depth: 6}),
	"probes-million.txt":  probes.of(workload{tasks: 10 * many, stacks: 1000, depth: 6}),
	"probes-distinct.txt": probes.of(workload{tasks: many, stacks: many, depth: 6}),
	"intellij.txt":        intellij.of(workload{tasks: many, stacks: 1000, depth: 6}),

	"go.txt.gz":         through(goTraceback.of(goService), func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }),
	"go.txt.zst":        through(goTraceback.of(goService), func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) }),
	"go-prefixed.log":   logged(goTraceback.of(goService), prefixed),
	"jcmd-prefixed.log": logged(jcmdPlain.of(javaService), prefixed),
	"go-records.log":    logged(goTraceback.of(goService), recorded),
	"go-logger.log":     logged(goTraceback.of(goService), structured),
	"go-cri.log":        logged(goTraceback.of(goService), cri),
	"haystack.log":      haystack,
}

func write(path string, c content) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(writeTo(file, c), file.Close())
}

func writeTo(to io.Writer, c content) error {
	w := bufio.NewWriterSize(to, 1<<20)
	return errors.Join(c(w), w.Flush())
}

func through(c content, compressor func(io.Writer) (io.WriteCloser, error)) content {
	return func(w *bufio.Writer) error {
		compressed, err := compressor(w)
		if err != nil {
			return err
		}
		return errors.Join(writeTo(compressed, c), compressed.Close())
	}
}

// logged passes each line through a logger, which is told the time.
func logged(c content, logger func(w io.Writer, time string, line []byte)) content {
	return func(w *bufio.Writer) error {
		var dump bytes.Buffer
		err, n := writeTo(&dump, c), 0
		for line := range bytes.Lines(dump.Bytes()) {
			logger(w, fmt.Sprintf("2026-03-02T09:15:%02d.%06d417Z", 10+n/1e6, n%1e6), line)
			n++
		}
		return err
	}
}

func prefixed(w io.Writer, time string, line []byte) {
	_, _ = fmt.Fprintf(w, "%s mart[4711]: %s", time, line)
}

func recorded(w io.Writer, time string, line []byte) {
	_, _ = fmt.Fprintf(w, `{"log":%s,"stream":"stderr","time":"%s"}`+"\n", strconv.Quote(string(line)), time)
}

func structured(w io.Writer, time string, line []byte) {
	_, _ = fmt.Fprintf(w, `{"time":"%s","level":"ERROR","msg":%s,"pod":"mart-7d9f"}`+"\n", time, strconv.Quote(string(line[:len(line)-1])))
}

func cri(w io.Writer, time string, line []byte) {
	_, _ = fmt.Fprintf(w, "%s stderr F %s", time, line)
}

func haystack(w *bufio.Writer) error {
	const lines = 15_000_000
	for n := range lines {
		fmt.Fprintf(w, "2026-03-02T09:%02d:%02d.%03dZ INFO request served method=GET path=/%s/%d status=200 took=%dms thread=worker-%d trace=%016x\n",
			n/1e6, n/20_000%50, n%1000, areas[n%8], n, n%97, n%200, uint64(n)*0x9e3779b97f4a7c15)
		if n == lines/2 {
			if err := goTraceback.of(goSmall)(w); err != nil {
				return err
			}
		}
	}
	return nil
}
