package watch

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"taskdump/internal/capture"
	st "taskdump/internal/server/servertest"
)

func TestProcessesAreFollowedByNameAndOverRestarts(t *testing.T) {
	t.Parallel()
	name := "shop-" + rand.Text()
	start := func() *exec.Cmd {
		command := exec.CommandContext(t.Context(), "sh", "-c", "read line")
		command.Args[0] = name
		st.Must(command.StdinPipe())
		check(t, command.Start())
		t.Cleanup(func() { _ = command.Wait() })
		return command
	}
	line := func(c *exec.Cmd) string { return fmt.Sprint("pid ", c.Process.Pid, " ", name) }
	first, sibling := start(), start()
	byName := discoveryOf(Program(name))
	st.Eventually(t, "both are found", func() bool { return strings.Count(listed(t, byName), name) == 2 })
	byPID := discoveryOf(st.Must(PIDs([]int{first.Process.Pid})))
	if got := listed(t, byPID); got != line(first) {
		t.Fatalf("got %s", got)
	}

	check(t, first.Process.Kill())
	st.Eventually(t, "it has ended", func() bool { _, err := capture.FindRunning(first.Process.Pid); return err != nil })
	if got := listed(t, byPID); got != "" {
		t.Fatalf("%s is taken for the successor, beside %s", got, line(sibling))
	}
	second := start()
	st.Eventually(t, "the successor is found", func() bool { return listed(t, byPID) == line(second) })
}
