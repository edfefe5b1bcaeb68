//go:build unix

package mcp

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"taskdump/report"
)

func TestLinksOutAndPipesAreNotRead(t *testing.T) {
	dir := tree(t, map[string]string{"a/in.txt": goroutines(1, 1), "b/notes.txt": "hello", "../private/out.txt": goroutines(7, 1)})
	at := func(name string) string { return filepath.Join(dir, name) }
	must(t, errors.Join(
		os.Symlink("../../private/out.txt", at("a/relative")), os.Symlink(at("../private/out.txt"), at("a/absolute")),
		os.Symlink("../../private", at("a/folder")), os.Symlink("a/in.txt", at("latest")), syscall.Mkfifo(at("a/pipe"), 0o600),
	))
	c := connect(t, report.Options{}, dir)
	for _, path := range []string{"a/relative", "a/absolute", "a/folder", "a/folder/out.txt"} {
		c.refuses("analyze", paths(path), "escapes")
		c.refuses("list_files", args{"folder": path}, "escapes")
	}
	c.refuses("analyze", paths("a/pipe"), "pipe, socket or device")
	c.refuses("analyze", paths("a/pipe/below"), "not a directory")
	for _, arguments := range []args{paths("a"), paths("a", "b"), paths("latest")} {
		if matched := c.call("tasks", arguments).Matched; matched != 1 {
			t.Errorf("%v: %d tasks, want the one inside", arguments, matched)
		}
	}
	for _, file := range c.call("list_files", args{"folder": "a"}).Files {
		if (file.Unreadable == "") != (file.Path == "dumps/a/in.txt") {
			t.Errorf("listed %+v", file)
		}
	}
}
