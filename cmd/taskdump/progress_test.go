package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clipperhouse/displaywidth"
)

// screenOf returns what a terminal shows after all that was written to it.
func screenOf(c *console, written *strings.Builder) string {
	c.Lock()
	defer c.Unlock()
	lines := strings.Split(written.String(), "\n")
	for i, line := range lines {
		parts := strings.Split(line, eraseLine)
		lines[i] = parts[len(parts)-1]
	}
	return strings.Join(lines, "\n")
}

func TestProgressShowsAfterASecondAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var written strings.Builder
		c := &console{out: &written}
		after := func(wait time.Duration) string {
			time.Sleep(wait)
			synctest.Wait()
			return screenOf(c, &written)
		}
		p := c.startProgress("reading", func() int { return 30 })
		if screen := after(990 * time.Millisecond); screen != "" {
			t.Errorf("quick work shows %q", screen)
		}
		if screen := after(2 * time.Second); !strings.HasSuffix(screen, " 2 s  reading") {
			t.Errorf("slow work shows %q", screen)
		}
		p.say("\x1b[2J" + strings.Repeat("long ", 20))
		if screen := after(time.Second); displaywidth.String(screen) >= 30 || !strings.Contains(screen, `\x1b[2Jlong`) {
			t.Errorf("a long line shows as %q", screen)
		}
		c.show("a complaint\n")
		after(time.Second)
		p.stop()
		p.stop()
		if screen := after(time.Second); screen != "a complaint\n" {
			t.Errorf("in the end the screen is %q", screen)
		}
	})
}
