package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"taskdump/parse/memory/inspect"
	"taskdump/parse/socketline"
)

// A thread in a native call is "runnable" to the JVM. Its nid is its thread id in its own pid namespace.
var runnableThread = regexp.MustCompile(`^".* nid=(\w+) runnable`)

// withSockets adds a line to each thread of a jstack that the kernel shows to wait on a connection.
func (p *process) withSockets(jstack []byte) []byte {
	if runtime.GOARCH != "amd64" { // The numbers of the system calls are that architecture's.
		return jstack
	}
	annotated := make([]byte, 0, len(jstack))
	sockets, outerIDs := &socketTable{process: p}, p.outerThreadIDs()
	var pending []byte
	for line := range bytes.Lines(jstack) {
		if len(bytes.TrimSpace(line)) == 0 {
			annotated, pending = append(annotated, pending...), nil
		} else if line[0] == '"' {
			if match := runnableThread.FindSubmatch(line); match != nil {
				id, _ := strconv.ParseInt(string(match[1]), 0, 0)
				pending = p.socketLine(outerIDs(int(id)), sockets)
			}
		}
		annotated = append(annotated, line...)
	}
	return annotated
}

// outerThreadIDs returns what turns a thread id that the process knows into ours.
func (p *process) outerThreadIDs() func(inner int) int {
	if p.innerPID == strconv.Itoa(p.pid) {
		return func(id int) int { return id }
	}
	outer := map[string]int{}
	tasks, _ := os.ReadDir(p.file("task"))
	for _, task := range tasks {
		id, _ := strconv.Atoi(task.Name())
		if ids := (&process{pid: id}).status()["NSpid"]; len(ids) > 0 {
			outer[ids[len(ids)-1]] = id
		}
	}
	return func(inner int) int { return outer[strconv.Itoa(inner)] }
}

// The system calls of amd64 in which a thread waits on one descriptor.
var (
	readingCalls = []int{0, 19, 42, 45, 47} // read, readv, connect, recvfrom, recvmsg
	writingCalls = []int{1, 20, 44, 46}     // write, writev, sendto, sendmsg
)

const pollCall = 7

// socketLine is nil for a thread that waits on no connection, and if /proc does not say.
func (p *process) socketLine(thread int, sockets *socketTable) []byte {
	state, _ := os.ReadFile(p.file("task/" + strconv.Itoa(thread) + "/syscall"))
	var call int
	var first, second, third uint64
	if _, err := fmt.Sscan(string(state), &call, &first, &second, &third); err != nil {
		return nil
	}
	var socket socketline.Socket
	switch {
	case slices.Contains(readingCalls, call), slices.Contains(writingCalls, call):
		socket.Descriptor, socket.Writing = int(first), slices.Contains(writingCalls, call)
	case call == pollCall && second == 1: // So waits a socket that has, or once had, a time-out.
		var polled unix.PollFd
		piece := []inspect.Piece{{Address: first, Data: make([]byte, binary.Size(polled))}}
		if (&liveSpace{process: p}).Gather(piece) != nil {
			return nil
		} else if _, err := binary.Decode(piece[0].Data, binary.NativeEndian, &polled); err != nil {
			return nil
		}
		socket.Descriptor, socket.Writing = int(polled.Fd), polled.Events&unix.POLLIN == 0
		socket.Deadline, socket.TimeoutMillis = int32(third) >= 0, uint32(max(int32(third), 0))
	default:
		return nil
	}
	if sockets.describe(&socket.Socket) != nil || socket.Peer == "" {
		return nil
	}
	line, err := socket.Line()
	if err != nil {
		return nil
	}
	return line
}
