package jfr

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
)

func readsByPeer(d *graph.Dump) map[string]int64 {
	counts := map[string]int64{}
	for _, w := range d.Recordings[0].Waits {
		if w.Event == graph.EventSocket {
			counts[d.Symbols.String(w.Peer)] += w.Count
		}
	}
	return counts
}

func TestRealSocketReadsNameTheirPeer(t *testing.T) {
	for _, name := range []string{"jdk21", "jdk25"} {
		got := fmt.Sprint(readsByPeer(readOne(t, sample(t, name))))
		if !strings.HasPrefix(got, "map[localhost:") || !strings.HasSuffix(got, ":3]") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestSocketWaitsAreSplitByPeer(t *testing.T) {
	var chunks [][]byte
	for n := range 2 {
		w := newWriter(time.Duration(n) * chunkLength)
		stack := w.stack("shop/Db.query")
		w.read(stack, str("db"), "10.0.0.7", 5432)
		w.read(stack, str("db"), "10.0.0.7", 5432)
		w.read(stack, uints(pooledString, w.constant(stringType, str("db"))), "10.0.0.7", 5432)
		w.read(stack, str("db"), "10.0.0.7", 5433)
		w.read(stack, str(""), "10.0.0.8", 5432)
		w.read(stack, str(""), "::1", 80)
		w.read(stack, str("Unix domain socket"), "[/run/db]", 0)
		chunks = append(chunks, w.bytes())
	}
	d := readOne(t, chunks...)
	equal(t, "reads", readsByPeer(d), map[string]int64{"db:5432": 6, "db:5433": 2, "10.0.0.8:5432": 2, "[::1]:80": 2, "[/run/db]": 2})
	equal(t, "sums", len(d.Recordings[0].Waits), 5)
}

// inbound returns the chunks of a server that reads once from each of many clients, and from its database.
func inbound(chunks, clients int) (data []byte) {
	for n := range chunks {
		w := newWriter(time.Duration(n) * chunkLength)
		server, database := w.stack("shop/Server.read"), w.stack("shop/Db.query")
		for i := range clients {
			w.read(server, str(""), "10.0.0.9", uint64(1024+(n*clients+i)%60_000))
			w.read(database, str("db"), "10.0.0.7", 5432)
		}
		data = append(data, w.bytes()...)
	}
	return data
}

func TestEphemeralPortsAreBounded(t *testing.T) {
	few, many := readOne(t, inbound(1, 100)), readOne(t, inbound(20, 1000))
	reads := readsByPeer(many)
	equal(t, "sums", len(many.Recordings[0].Waits), maxPeers+2)
	equal(t, "strings", many.Symbols.Strings(), few.Symbols.Strings())
	equal(t, "counts", []int64{reads[""], reads["db:5432"]}, []int64{20_000 - maxPeers, 20_000})
	equal(t, "total", many.Recordings[0].Total(graph.EventSocket), 40_000*30*time.Millisecond)
}

func BenchmarkSocketReads(b *testing.B) {
	data := inbound(8, 50_000)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(bytes.NewReader(data)); err != nil {
			b.Fatal(err)
		}
	}
}
