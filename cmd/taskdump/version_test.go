package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func printed(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("taskdump", args...).Output()
	if err != nil {
		t.Fatalf("taskdump %v: %v", args, err)
	}
	return string(out)
}

// completions returns the words that a shell would offer after args.
func completions(t *testing.T, args ...string) []string {
	t.Helper()
	lines := strings.Fields(printed(t, slices.Concat([]string{"__completeNoDesc"}, args, []string{""})...))
	return lines[:len(lines)-1] // The last is a directive.
}

func TestVersion(t *testing.T) {
	if got := printed(t, "--version"); !regexp.MustCompile(`^taskdump version (v\d\S+|\(devel\))\n$`).MatchString(got) {
		t.Errorf("--version prints %q", got)
	}
	t.Cleanup(func() { release = "" })
	if release = "v1.2.3"; version() != "v1.2.3" {
		t.Errorf("a release calls itself %s", version())
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	commands := completions(t)
	if !slices.Contains(commands, "analyze") {
		t.Fatalf("the commands are %v", commands)
	}
	for _, shell := range completions(t, "completion") {
		commands = append(commands, "completion "+shell)
	}
	for _, command := range append(commands, "") {
		_, examples, _ := strings.Cut(printed(t, append(strings.Fields(command), "--help")...), "\nExamples:\n")
		if examples, _, _ = strings.Cut(examples, "\nFlags:"); !strings.Contains(examples, "taskdump "+command) {
			t.Errorf("the help of %q has no example of it", command)
		}
	}
}

func TestCompletion(t *testing.T) {
	for typed, word := range map[string]string{
		"explain": "pinned-carriers", "analyze --format": "markdown", "analyze --fail-on": "critical", "diff --format": "json",
		"tasks --sort": "wait", "tasks --state": "blocked", "tasks --kind": "virtual-thread", "tasks --waits-on": "socket",
	} {
		if offered := completions(t, strings.Fields(typed)...); !slices.Contains(offered, word) {
			t.Errorf("after %q come %v, without %s", typed, offered, word)
		}
	}
}
