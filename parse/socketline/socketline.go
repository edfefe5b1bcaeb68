// Package socketline writes and reads the line that taskdump capture adds to a thread of a jstack,
// to say which socket the thread waits on.
package socketline

import (
	"bytes"

	"github.com/go-json-experiment/json"

	"taskdump/parse/memory"
)

// Mark begins the line, after its indent. The number is its version.
const Mark = "- taskdump socket 1 "

// A Socket is what the kernel says of a platform thread's wait.
type Socket struct {
	memory.Socket
	TimeoutMillis uint32 `json:"timeout_ms,omitzero"`
}

// Line returns the line that follows the thread's stack.
func (s Socket) Line() ([]byte, error) {
	facts, err := json.Marshal(s)
	return append(append([]byte("\t"+Mark), facts...), '\n'), err
}

// Parse reads a line that starts with [Mark].
func Parse(line []byte) (s Socket, err error) {
	err = json.Unmarshal(bytes.TrimPrefix(line, []byte(Mark)), &s)
	return s, err
}
