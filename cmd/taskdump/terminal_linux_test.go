package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/sys/unix"
)

// onTerminal runs the program on a pseudo-terminal that is 60 columns wide, and returns what that got.
func onTerminal(t *testing.T, env []string, args ...string) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	defer screen.Close()
	check(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 60}))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)

	command := exec.CommandContext(t.Context(), "taskdump", args...)
	var complaints strings.Builder
	command.Stdout, command.Stderr, command.Env = terminal, &complaints, append([]string{"TERM=xterm"}, env...)
	check(command.Start())
	check(terminal.Close())
	shown, _ := io.ReadAll(screen) // It ends in an error, once the program has closed its side.
	_ = command.Wait()             // The tests look at what it said.
	return strings.ReplaceAll(string(shown), "\r\n", "\n") + complaints.String()
}

func TestOnATerminal(t *testing.T) {
	const dump = "../../fixtures/cases/jvm25-deadlock-jstack/input"
	if shown := onTerminal(t, nil, "analyze", dump); !strings.Contains(shown, "\x1b[31;1mCRITICAL") {
		t.Errorf("no colour:\n%q", shown)
	}
	for _, env := range []string{"NO_COLOR=1", "TERM=dumb"} {
		shown := onTerminal(t, []string{env}, "analyze", dump)
		if !strings.Contains(shown, "\nCRITICAL") || strings.Contains(shown, "\x1b") {
			t.Errorf("with %s:\n%q", env, shown)
		}
		for line := range strings.SplitSeq(shown, "\n") {
			if displaywidth.String(line) > 60 {
				t.Errorf("too wide: %q", line)
			}
		}
	}
	for _, flags := range [][]string{{"--format=pprof"}, {"--format=pprof", "-o", "/dev/stdout"}} {
		if shown := onTerminal(t, nil, append([]string{"analyze", dump}, flags...)...); shown != "taskdump: pprof is binary; add -o FILE or a pipe\n" {
			t.Errorf("%v shows %q", flags, shown)
		}
	}
	file := t.TempDir() + "/report.txt"
	onTerminal(t, nil, "analyze", dump, "-o", file)
	if saved, err := os.ReadFile(file); err != nil || strings.Contains(string(saved), "\x1b") {
		t.Errorf("the file has colour, or is missing: %v", err)
	}
	if shown := onTerminal(t, nil, "tasks", dump, "--each"); !strings.Contains(shown, "more tasks (--all, or --offset 20)") {
		t.Errorf("a terminal gets more than a screenful:\n%s", shown)
	}
}
