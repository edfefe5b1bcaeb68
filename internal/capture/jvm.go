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
// Past this much memory the pause is too long for a default.
const maxHeapWalk = 2 << 30

const (
	jstackFile  = "threads.txt"
	threadsFile = "threads.json"
)

// A jvm is a HotSpot process on this machine.
type jvm struct {
	*series
	process  *process
	tools    jdk
	commands []string // those that it knows
	scratch  *scratch

	walksHeap bool   // it stays so, to spare the pause of finding out again
	recording string // the name of ours, once the JVM has been asked to start it
}

// attach finds a jcmd that the JVM answers.
func attach(ctx context.Context, s *series) (source, error) {
	p, err := findProcess(ctx, s.target.pid)
	if err != nil {
		return nil, err
	}
	j := &jvm{series: s, process: p}
	err = errors.New("found no jcmd: put a JDK's bin folder on PATH or set JAVA_HOME, or run taskdump in the JVM's container if that has a JDK")
	for _, j.tools = range p.jdks() {
		var help []byte
		if help, err = j.jcmd(ctx, "help"); err == nil {
			j.commands = strings.Fields(string(help))
			j.scratch, err = newScratch(p)
			return j, err
		}
		if !errors.As(err, new(toolError)) {
			break
		}
	}
	return nil, err
}

func (j *jvm) knows(command string) bool { return slices.Contains(j.commands, command) }

// jcmd runs one diagnostic command. The process is checked each time: it may have ended, and its
// pid may have gone to a program that jcmd's signal would kill.
func (j *jvm) jcmd(ctx context.Context, command ...string) (output []byte, err error) {
	err = within(ctx, j.Timeout, func(ctx context.Context) error {
		if err := j.process.checkAttachable(ctx); err != nil {
			return err
		}
		output, err = j.tools.run(ctx, "jcmd", append([]string{fmt.Sprint(j.target.pid)}, command...)...)
		return err
	})
	return output, err
}

// snapshot takes both dumps, since only one lists virtual threads and only the other names all lock
// owners. The second comes first here, because the JVM needs no Java code and no heap to write it.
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
