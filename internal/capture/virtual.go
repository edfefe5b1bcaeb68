package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"strconv"
)

// Thread.dump_to_file of JDK 25 reads a virtual thread without keeping it from mounting or unmounting,
// and the JVM crashes if it does (JDK-8364343). An agent in the JVM makes that rarer, but no more.
// Earlier releases take the stacks in another way, and JDK 26 has the fix.
const (
	firstCrashingJDK = 25
	firstFixedJDK    = 26
)

var jdkVersion = regexp.MustCompile(`(?m)^Full thread dump .* \((\d+)(\S*)`)

// dumpToFileIsSafe goes by the heading of the JVM's Thread.print.
func dumpToFileIsSafe(jstack []byte) bool {
	match := jdkVersion.FindSubmatch(jstack)
	if match == nil {
		return false
	}
	major, err := strconv.Atoi(string(match[1]))
	mayPrecedeFix := major == firstFixedJDK && bytes.HasPrefix(match[2], []byte("-")) // As 26-ea does.
	return err == nil && (major < firstCrashingJDK || major >= firstFixedJDK && !mayPrecedeFix)
}

// hasScheduler reports whether a JVM of JDK 24 or later has ever made a virtual thread.
func hasScheduler(jstack []byte) bool {
	return bytes.Contains(jstack, []byte(`"VirtualThread-unblocker"`))
}

// probeEvery is one in how many samples looks for virtual threads that nothing else betrays.
const probeEvery = 20

// carrier matches what may be one. Before JDK 24 nothing else shows the scheduler, and carriers end when they are idle.
var carrier = regexp.MustCompile(`(?m)^"ForkJoinPool-\d+-worker-`)

// sampleVirtualThreads spares the JSON dump a JVM that has had no virtual thread, and never loads the agent.
func (j *jvm) sampleVirtualThreads(ctx context.Context, m *moment, jstack []byte) error {
	probes := j.samples%probeEvery == 0 || carrier.Match(jstack)
	j.samples++
	if j.hadVirtual = j.hadVirtual || j.scheduled; !j.hadVirtual && !probes || j.Agent && !dumpToFileIsSafe(jstack) {
		return nil
	}
	err := j.listVirtualThreads(ctx, m, jstack)
	isVirtual := func(line []byte) bool { return bytes.Contains(line, []byte("java.lang.VirtualThread.run")) }
	if j.hadVirtual = j.hadVirtual || m.hasLine(threadsFile, isVirtual); !j.hadVirtual {
		m.packed.remove(threadsFile) // A series is best compared in one format.
	}
	return err
}

// listVirtualThreads saves a JSON dump, if there is a safe way to get one.
func (j *jvm) listVirtualThreads(ctx context.Context, m *moment, jstack []byte) error {
	var err error
	switch {
	case !j.knows(dumpToFile):
	case dumpToFileIsSafe(jstack):
		err = j.saveThreadsFile(ctx, m, "Created ", dumpToFile, "-format=json")
	case j.Agent:
		err = j.listByAgent(ctx, m)
	case hasScheduler(jstack):
		j.say("virtual threads that are not on a carrier are left out, since %s can crash this JDK (JDK-8364343); "+
			"--agent lists them safely, by loading an agent that stays in the JVM", dumpToFile)
	}
	if errors.As(err, new(toolError)) {
		j.say("no dump of virtual threads: %v", err)
		return nil
	}
	return err
}

// saveThreadsFile runs a command that takes the name of a file last, and answers with success once it has written that.
func (j *jvm) saveThreadsFile(ctx context.Context, m *moment, success string, command ...string) error {
	folder, err := j.newScratch()
	if err != nil {
		return err
	}
	defer j.discard(folder)
	output, err := j.jcmd(ctx, append(command, folder.argument("", threadsFile))...)
	if err == nil && !bytes.Contains(output, []byte(success)) { // The status is 0 even if the command failed.
		err = complaint("the JVM", output)
	}
	return cmp.Or(err, folder.read(threadsFile, func(dump io.Reader) error { return m.save(threadsFile, endingIn(dump, err)) }))
}
