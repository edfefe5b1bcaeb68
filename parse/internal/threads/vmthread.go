package threads

import (
	"math/bits"
	"strings"
	"time"
)

// noteRun keeps what tells one run of a JVM from the next. The VM Thread lives as long as the JVM, at
// an address that is drawn anew at each start.
func (p *jstackParser) noteRun(h *header) {
	if !h.hotSpot || string(h.name) != "VM Thread" || h.hexID == 0 || p.scanner.Unended {
		return
	}
	p.snapshot.VMThread = h.hexID ^ bits.Reverse64(h.nativeID)
	p.snapshot.Uptime = h.elapsed
}

// parseElapsed reads "12.34s", which the JVM prints in its own locale. It returns zero for anything else.
func parseElapsed(value []byte) time.Duration {
	elapsed, _ := time.ParseDuration(strings.Replace(string(value), ",", ".", 1))
	return max(elapsed, 0)
}
