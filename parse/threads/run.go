package threads

import (
	"bytes"
	"math/bits"
	"strconv"
	"time"
)

// noteRun keeps what tells one run of a JVM from the next. The VM Thread lives as long as the JVM, at
// an address that is drawn anew at each start.
func (p *jstackParser) noteRun(h header, line []byte) {
	if !h.hotSpot || string(h.name) != "VM Thread" || h.hexID == 0 || p.scanner.Unended {
		return
	}
	p.snapshot.VMThread = h.hexID ^ bits.Reverse64(h.nativeID)
	elapsed, _, _ := bytes.Cut(after(line, " elapsed="), []byte("s "))
	// The JVM prints it in its own locale.
	if seconds, err := strconv.ParseFloat(string(bytes.Replace(elapsed, []byte(","), []byte("."), 1)), 64); err == nil && seconds > 0 {
		p.snapshot.Uptime = time.Duration(seconds * float64(time.Second))
	}
}
