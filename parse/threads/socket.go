package threads

import (
	"time"

	"github.com/go-json-experiment/json"

	"taskdump/graph"
	"taskdump/parse/memory"
)

// socketMark begins the line that taskdump capture adds to a thread of a jstack. The number is its version.
const socketMark = "- taskdump socket 1 "

// A Socket is what the kernel says of a platform thread's wait.
type Socket struct {
	memory.Socket
	TimeoutMillis uint32 `json:"timeout_ms,omitzero"`
}

// Line returns the line that follows the thread's stack.
func (s Socket) Line() ([]byte, error) {
	facts, err := json.Marshal(s)
	return append(append([]byte("\t"+socketMark), facts...), '\n'), err
}

// socketLine passes over a damaged line, which only added to what the JVM had printed.
func (p *jstackParser) socketLine(facts []byte) {
	var s Socket
	if json.Unmarshal(facts, &s) == nil {
		p.thread.socket = new(s.Wait(p.dump.Symbols))
		p.thread.socket.Timeout = time.Duration(s.TimeoutMillis) * time.Millisecond
	}
}

// addSocket believes the kernel only where the stack agrees, since it was asked a moment later.
func (r *recorder) addSocket(t *thread, task graph.TaskIndex, wait graph.Wait) {
	if t.socket != nil && wait == graph.WaitNetwork {
		t.socket.Task = task
		r.snapshot.Sockets = append(r.snapshot.Sockets, *t.socket)
	}
}
