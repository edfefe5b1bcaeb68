package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The diagnostic commands that not every JDK has.
const (
	dumpToFile = "Thread.dump_to_file"
	scheduler  = "Thread.vthread_scheduler"
	jfrStart   = "JFR.start"
)

// To name the owners of java.util.concurrent locks, the JVM walks its whole heap while it is paused.
// Past this much memory the pause can be over half a second.
const maxHeapWalk = 2 << 30

const (
	jstackFile  = "threads.txt"
	threadsFile = "threads.json"
)

// A jvm is a HotSpot process on this machine.
type jvm struct {
	*series
	process  *process
	commands []string // those that it knows
	scratch  *scratch

	walksHeap bool   // it stays so, to spare the pause of finding out again
	recording string // the name of ours, once the JVM has been asked to start it
}

// attach asks the JVM what it can do, and makes a folder for it to write in.
func attach(ctx context.Context, s *series) (source, error) {
	p, err := findProcess(s.target.pid)
	if err != nil {
		return nil, err
	}
	j := &jvm{series: s, process: p}
	help, err := j.jcmd(ctx, "help")
	if err != nil {
		return nil, err
	}
	j.commands = strings.Fields(string(help))
	temp, err := p.openTemp()
	if err == nil {
		j.scratch, err = newScratch(p, temp, p.temp())
	}
	if err != nil {
		return nil, fmt.Errorf("making a folder for the JVM to write in: %w", err)
	}
	return j, nil
}

func (j *jvm) knows(command string) bool { return slices.Contains(j.commands, command) }

// jcmd runs one diagnostic command.
func (j *jvm) jcmd(ctx context.Context, command ...string) (output []byte, err error) {
	err = within(ctx, j.Timeout, func(ctx context.Context) error {
		output, err = j.process.execute(ctx, command)
		return err
	})
	return output, err
}

// snapshot takes both dumps, since only one lists virtual threads and only the other names all lock
// owners. That one comes first, because the JVM needs no free heap to write it.
func (j *jvm) snapshot(ctx context.Context, m *moment) error {
	j.say("taking thread dumps; each one pauses the JVM while it prints its platform threads")
	if err := j.printThreads(ctx, m); err != nil {
		return err
	}
	if j.knows(dumpToFile) {
		if err := j.dumpAllThreads(ctx, m); errors.As(err, new(toolError)) {
			j.say("no dump of virtual threads: %v", err)
		} else if err != nil {
			return err
		}
	}
	if j.walksHeap || !waitsForOwnedLock(m.path(jstackFile)) && !waitsForOwnedLock(m.path(threadsFile)) {
		return nil
	}
	if memory := j.process.memory(); memory > maxHeapWalk && !j.Full {
		j.say("threads wait for a java.util.concurrent lock, but naming its owner would pause a JVM of over %s for too long (--full overrides)",
			humanize.IBytes(maxHeapWalk))
		return nil
	}
	j.say("threads wait for a java.util.concurrent lock; to name its owner, each dump now pauses the JVM while it walks its heap")
	j.walksHeap = true
	return j.printThreads(ctx, m)
}

func (j *jvm) printThreads(ctx context.Context, m *moment) error {
	command := []string{"Thread.print"}
	if j.walksHeap {
		command = append(command, "-l")
	}
	output, err := j.jcmd(ctx, command...)
	if err != nil {
		return err
	}
	if !bytes.Contains(output, []byte("Full thread dump")) {
		return complaint("jcmd", output)
	}
	return m.save(jstackFile, bytes.NewReader(output))
}

func (j *jvm) dumpAllThreads(ctx context.Context, m *moment) error {
	output, err := j.jcmd(ctx, dumpToFile, "-format=json", j.scratch.argument("", threadsFile))
	if err != nil {
		return err
	}
	defer j.scratch.remove(threadsFile)
	if !bytes.Contains(output, []byte("Created ")) { // Jcmd's status is 0 even if the command failed.
		return complaint("jcmd", output)
	}
	return j.scratch.read(threadsFile, func(dump io.Reader) error { return m.save(threadsFile, dump) })
}

// waitsForOwnedLock reports whether a dump has a thread inside a lock that can have an owner.
func waitsForOwnedLock(dump string) bool {
	file, err := os.Open(dump)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	for lines := bufio.NewScanner(file); lines.Scan(); {
		_, frame, _ := bytes.Cut(lines.Bytes(), []byte("java.util.concurrent.locks.Reentrant"))
		if bytes.Contains(frame, []byte("Lock.lock")) || bytes.Contains(frame, []byte("Lock.tryLock")) {
			return true
		}
	}
	return false
}

func (j *jvm) finish(ctx context.Context, last *moment, whole bool) {
	if whole && j.knows(scheduler) {
		output, err := j.jcmd(ctx, scheduler)
		if err == nil && bytes.Contains(output, []byte("parallelism")) {
			err = last.save("scheduler.txt", bytes.NewReader(output))
		}
		if err != nil {
			j.say("no account of the virtual-thread scheduler: %v", err)
		}
	}
	if j.recording != "" {
		j.endRecording(ctx, last)
	}
	if err := j.scratch.close(); err != nil {
		j.say("files are left in the JVM's temporary folder: %v", err)
	}
}
