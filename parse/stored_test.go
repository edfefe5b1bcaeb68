package parse_test

import (
	"testing"
	"time"

	"taskdump/parse"
)

// The sample was written by capture, and must never be made again.
func TestVersion1OfTheSocketLineStillOpens(t *testing.T) {
	incident, err := parse.Paths(t.Context(), []string{"testdata/stored/socket-line-1.txt"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	process := incident.Processes[0]
	sockets := process.Newest().Sockets
	if len(sockets) != 1 || process.Symbols.String(sockets[0].Peer) != "127.0.0.1:41731" || !sockets[0].Deadline || sockets[0].Timeout != time.Hour {
		t.Errorf("got %+v, want one wait of an hour for 127.0.0.1:41731", sockets)
	}
}
