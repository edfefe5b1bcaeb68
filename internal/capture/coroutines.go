package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"time"
)

const (
	coroutinesFile = "coroutines.txt"

	// The agent's dump has no last line, so it counts as whole once it has not grown for this long.
	coroutinesSettle = time.Second
	coroutinesStart  = 10 * time.Second
)

var errNoCoroutineAgent = errors.New("the JVM was not started with -javaagent:kotlinx-coroutines-debug.jar, and the signal would end it")

// collectCoroutines has the agent print its dump to the JVM's standard output. If that is a file, this cannot block
// and the dump can be read back, so it is done unasked. To read from a pipe would take lines from its real reader.
func (j *jvm) collectCoroutines(ctx context.Context, m *moment, jstack []byte) {
	if !bytes.Contains(jstack, []byte(`"Coroutines Debugger Cleaner"`)) {
		if j.Coroutines {
			j.say("no coroutine dump: %v", errNoCoroutineAgent)
		}
		return
	}
	var log *os.File
	if !j.printsElsewhere {
		log = j.process.followOutput()
	}
	var err error
	switch {
	case log != nil:
		defer func() { _ = log.Close() }() // Nothing was written.
		j.say("asking for the coroutines, which the JVM prints to the file that is its standard output; other writers to that wait meanwhile")
		err = j.readCoroutinesBack(ctx, m, log)
	case j.Coroutines:
		if err = j.process.printCoroutines(); err == nil {
			j.say("the JVM prints its coroutines to its standard output; save that beside the dumps")
		}
	case !j.printsElsewhere:
		j.say("this JVM can print its coroutines, but its standard output is no file that can be read back (capture --coroutines has it print them anyway)")
	}
	if err != nil {
		j.say("no coroutine dump: %v", err)
	}
}

func (j *jvm) readCoroutinesBack(ctx context.Context, m *moment, log io.Reader) error {
	if err := j.process.printCoroutines(); err != nil {
		return err
	}
	return within(ctx, j.Timeout, func(ctx context.Context) error {
		dump, err := awaitCoroutines(ctx, log)
		if len(dump) == 0 {
			j.printsElsewhere = true
			return err
		}
		return m.save(coroutinesFile, endingIn(bytes.NewReader(dump), err))
	})
}

// The lines of the agent's dump. Its last has no line break, so the program's next line may follow at once.
var (
	coroutinesHeading = regexp.MustCompile(`^Coroutines dump [\d/]{10} [\d:]{8}`)
	coroutineHeader   = regexp.MustCompile(`^Coroutine .*, state: (CREATED|SUSPENDED|RUNNING)`)
	coroutineFrame    = regexp.MustCompile(`^\t(at \S[^(]*)?\([^)]*\)`)
)

// A coroutineFilter picks a dump out of a log, and keeps none of the program's own text.
type coroutineFilter struct {
	dump    []byte
	inEntry bool
}

// take reports whether a line was part of the dump.
func (f *coroutineFilter) take(line []byte) bool {
	var kept []byte
	if len(f.dump) == 0 {
		kept = coroutinesHeading.Find(line)
	} else if kept = coroutineHeader.Find(line); kept != nil {
		f.dump, f.inEntry = append(f.dump, '\n'), true
	} else if f.inEntry {
		kept = coroutineFrame.Find(line)
	}
	if f.inEntry = f.inEntry && kept != nil && len(kept) == len(bytes.TrimRight(line, "\r\n")); kept != nil {
		f.dump = append(append(f.dump, kept...), '\n')
	}
	return kept != nil
}

// awaitCoroutines returns the next dump in a growing log.
func awaitCoroutines(ctx context.Context, log io.Reader) ([]byte, error) {
	lines := bufio.NewReader(io.LimitReader(log, maxInMemory))
	var filter coroutineFilter
	var line []byte
	for grew := time.Now(); ctx.Err() == nil; {
		more, err := lines.ReadBytes('\n')
		if len(filter.dump) == 0 && len(more) > 0 && coroutinesHeading.Match(more) {
			grew = time.Now()
		}
		if line = append(line, more...); err == nil {
			if filter.take(line) {
				grew = time.Now()
			}
			line = line[:0]
		} else if time.Since(grew) > coroutinesSettle && (len(filter.dump) > 0 || coroutinesHeading.Match(line)) {
			filter.take(line)
			return filter.dump, nil
		} else if time.Since(grew) > coroutinesStart {
			return nil, errors.New("none came to its standard output, which the program may have led elsewhere")
		} else {
			time.Sleep(coroutinesSettle / 20)
		}
	}
	return filter.dump, context.Cause(ctx)
}
