package jfr

import (
	"bytes"
	"strconv"
	"strings"

	"taskdump/graph"
)

const (
	// maxPeers is how many peers one stack's socket waits are split by. A server has a new one, an
	// ephemeral port, for each connection; the waits on those that come later are summed without a peer.
	maxPeers = 16

	// maxSpellings bounds them within a chunk, where a host is first spelled out and later a key.
	maxSpellings = 2 * maxPeers
)

// A peerSum is the part of a socket's waits whose events spell their peer alike.
type peerSum struct {
	port     uint64
	spelling []byte
	sum      *sum
	next     *peerSum // in its bucket
}

// peerSums find the parts by port, which rules out most strangers without a look at their address.
type peerSums struct {
	byPort [2*maxSpellings + 3]*peerSum
	count  int
}

// withPeer returns the part of all that a socket event belongs to. The cursor is past its fields.
func (w *waitTable) withPeer(all *sum, t *class, r *row, c *cursor) *sum {
	from := min(r[colHost], r[colAddress])
	if from == 0 || from > uint64(c.at) {
		return all
	}
	port, spelling := r[colPort], c.data[from:c.at]
	if all.parts == nil {
		all.parts = &peerSums{}
	}
	alike := &all.parts.byPort[port%uint64(len(all.parts.byPort))]
	for part := *alike; part != nil; part = part.next {
		if part.port == port && bytes.Equal(part.spelling, spelling) {
			return part.sum
		}
	}
	if all.parts.count == maxSpellings {
		return all
	}
	part := w.newSum(all.WaitKey)
	part.peer = peerName(w.name(t, r, colHost), w.name(t, r, colAddress), port)
	*alike = &peerSum{port, spelling, part, *alike}
	all.parts.count++
	return part
}

// peerName prefers the name by which the program knows the host. A Unix socket has a path and no port.
func peerName(host, address []byte, port uint64) string {
	name := string(host)
	if name == "" || port == 0 {
		name = string(address)
	}
	switch {
	case name == "" || port == 0:
		return name
	case strings.Contains(name, ":"):
		name = "[" + name + "]"
	}
	return name + ":" + strconv.FormatUint(port, 10)
}

// knownPeers are the peers that a whole recording names for each stack.
type knownPeers map[graph.StackID]map[string]graph.StringID

// admit returns the id of a peer, or zero if the stack has too many.
func (k knownPeers) admit(symbols *graph.Symbols, stack graph.StackID, peer string) graph.StringID {
	id, known := k[stack][peer]
	if known || peer == "" || len(k[stack]) == maxPeers {
		return id
	}
	if k[stack] == nil {
		k[stack] = map[string]graph.StringID{}
	}
	k[stack][peer] = symbols.InternString(peer)
	return k[stack][peer]
}
