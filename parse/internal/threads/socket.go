package threads

import (
	"time"

	"taskdump/graph"
	"taskdump/parse/socketline"
)

// socketLine passes over a damaged line, which only added to what the JVM had printed.
func (p *jstackParser) socketLine(line []byte) {
	if s, err := socketline.Parse(line); err == nil {
		p.thread.socket = new(s.Wait(p.dump.Symbols))
		p.thread.socket.Timeout = time.Duration(s.TimeoutMillis) * time.Millisecond
	}
}

// addSocket believes the kernel only where the stack agrees, since it was asked a moment later.
func (r *dumpBuilder) addSocket(t *thread, task graph.TaskIndex, wait graph.Wait) {
	if t.socket != nil && wait == graph.WaitNetwork {
		t.socket.Task = task
		r.snapshot.Sockets = append(r.snapshot.Sockets, *t.socket)
	}
}
