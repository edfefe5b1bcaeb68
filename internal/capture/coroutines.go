package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

const (
	coroutinesFile = "coroutines.txt"

	// The agent's dump has no last line, so it counts as whole once it has not grown for this long.
	coroutinesSettle = time.Second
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
	log := j.process.followOutput()
	if log == nil && !j.Coroutines {
		j.say("this JVM can print its coroutines, but its standard output is no file that can be read back (capture --coroutines has it print them anyway)")
		return
	} else if log != nil {
		defer func() { _ = log.Close() }() // Nothing was written.
	}
	err := j.process.printCoroutines()
	switch {
	case err != nil:
	case log == nil:
		j.say("the JVM prints its coroutines to its standard output; save that beside the dumps")
	default:
		j.say("the JVM prints its coroutines to the file that is its standard output, and they are read back from there")
		err = within(ctx, j.Timeout, func(ctx context.Context) error {
			dump, err := awaitCoroutines(ctx, log)
			if len(dump) == 0 {
				return err
			}
			return m.save(coroutinesFile, endingIn(bytes.NewReader(dump), err))
		})
	}
	if err != nil {
		j.say("no coroutine dump: %v", err)
	}
}

// awaitCoroutines picks the next dump out of a growing log. It keeps none of the program's own lines.
func awaitCoroutines(ctx context.Context, log *os.File) (dump []byte, err error) {
	lines := bufio.NewReader(io.LimitReader(log, maxInMemory))
	var line []byte
	var grew time.Time
	for inEntry := false; ctx.Err() == nil; {
		more, err := lines.ReadBytes('\n')
		if line = append(line, more...); err != nil {
			if len(dump) > 0 && time.Since(grew) > coroutinesSettle {
				return dump, nil
			}
			time.Sleep(coroutinesSettle / 20)
			continue
		}
		switch {
		case bytes.HasPrefix(line, []byte("Coroutines dump ")) && len(dump) == 0:
			dump, grew = append(dump, line...), time.Now()
		case bytes.HasPrefix(line, []byte("Coroutine ")) && bytes.Contains(line, []byte(", state: ")) && len(dump) > 0:
			dump, grew, inEntry = append(append(dump, '\n'), line...), time.Now(), true
		case inEntry && (bytes.HasPrefix(line, []byte("\tat ")) || bytes.HasPrefix(line, []byte("\t(Coroutine "))):
			dump, grew = append(dump, line...), time.Now()
		default:
			inEntry = false
		}
		line = line[:0]
	}
	return dump, context.Cause(ctx)
}
