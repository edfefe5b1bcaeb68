package text

import "bytes"

// containerEnvelope recognizes a line of a container runtime's own log, or returns nil.
func containerEnvelope(line []byte) envelope {
	switch {
	case (cri{}).open(line, &payload{}):
		return cri{}
	case bytes.HasPrefix(line, []byte(`{"log":"`)):
		return newRecord(line, len(`{"log":`))
	}
	return nil
}

// cri is the envelope of Kubernetes's log files: `TIME stdout F text`, with P for part of a line.
type cri struct{}

func (cri) open(line []byte, out *payload) bool {
	const tags = len(" stdout F")
	space := bytes.IndexByte(line[:min(len(line), maxClock)], ' ')
	if space <= 0 || len(line) < space+tags || !isDigit(line[0]) {
		return false
	}
	switch string(line[space : space+tags]) {
	case " stdout F", " stdout P", " stderr F", " stderr P":
		*out = payload{text: line[min(space+tags+1, len(line)):], clock: line[:space], partial: line[space+tags-1] == 'P', stderr: line[space+4] == 'e'}
		return true
	}
	return false
}
