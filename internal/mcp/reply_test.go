package mcp

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"taskdump/report"
)

// goroutines returns a traceback in which no two stacks are alike.
func goroutines(count, depth int) string {
	var dump strings.Builder
	for id := 1; id <= count; id++ {
		fmt.Fprintf(&dump, "goroutine %d [chan receive, 30 minutes]:\n", id)
		for frame := range depth {
			fmt.Fprintf(&dump, "shop.task%d_%d()\n\t/src/shop/task.go:%d +0x1d\n", id, frame, frame+1)
		}
		dump.WriteString("\n")
	}
	return dump.String()
}

func TestPagesGiveEveryTaskOnce(t *testing.T) {
	const count = 150
	alike := regexp.MustCompile(`task\d+`).ReplaceAllString(goroutines(count, 1), "task")
	c := connect(t, report.Options{}, tree(t, map[string]string{"apart.txt": goroutines(count, 20), "alike.txt": alike}))
	for _, arguments := range []args{
		paths("apart.txt").with("limit", 200), paths("apart.txt").with("each", true), paths("alike.txt").with("each", true).with("limit", 40),
	} {
		seen, pages := map[int]int{}, c.pages("tasks", arguments)
		for _, page := range pages {
			for _, entry := range page.Entries {
				for _, task := range entry.Tasks {
					seen[task.ID]++
				}
			}
		}
		for id := 1; id <= count; id++ {
			if seen[id] != 1 {
				t.Fatalf("%v: task %d came %d times", arguments, id, seen[id])
			}
		}
		wantText(t, pages[0].Page.Next, fmt.Sprint("offset ", pages[0].Page.NextOffset))
	}
}

func TestDeepStackIsPaged(t *testing.T) {
	c := connect(t, report.Options{}, tree(t, map[string]string{"deep.txt": goroutines(2, 1000)}))
	first := c.call("tasks", paths("deep.txt")).Entries[0].Frames
	wantText(t, first[len(first)-1], "936 more: call again with frame_offset 64")
	last := c.call("tasks", paths("deep.txt").with("frame_offset", 960)).Entries[0].Frames
	wantText(t, last[len(last)-1], "_999 (/src/shop/task.go:1000)")
}

func TestLongAndHiddenTextIsBounded(t *testing.T) {
	// A tag character can carry words that a person does not see.
	name := "start\U000E0041" + strings.Repeat(`\"`, 1<<19) + "end"
	frames := strings.Repeat(`"shop.Deep.`+strings.Repeat("m", 3000)+`(Deep.java:1)",`, 200)
	dump := `{"threadDump":{"processId":"1","threadContainers":[{"container":"<root>","threads":[` +
		`{"tid":"1","name":"` + name + `","stack":[` + frames + `"shop.Main.main(Main.java:1)"]}]}]}}`
	c := connect(t, report.Options{}, tree(t, map[string]string{"threads.json": dump}))
	text := c.text("tasks", paths("threads.json"), false)
	wantText(t, text, `start\\U000e0041`)
	wantText(t, text, "bytes cut")
	c.call("analyze", paths("threads.json"))
	c.call("diff", args{"before": "threads.json", "after": "threads.json", "all": true})
}

func TestManyStacksAreBounded(t *testing.T) {
	const count = 100_000
	c := connect(t, report.Options{}, tree(t, map[string]string{"many.txt": goroutines(count, 1), "few.txt": goroutines(1, 1)}))
	if page := c.call("tasks", paths("many.txt").with("limit", count)).Page; page.Total != count || page.NextOffset == 0 {
		t.Errorf("tasks: %+v", page)
	}
	if page := c.call("diff", args{"before": "few.txt", "after": "many.txt", "limit": count}).Page; page.Total < count-1 || page.NextOffset == 0 {
		t.Errorf("diff: %+v", page)
	}
}

func TestLargeFleetIsBounded(t *testing.T) {
	const count = 1000
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("pod-%d/dump.txt", i)] = fmt.Sprintf(
			"goroutine %d [chan send (nil chan), 30 minutes]:\nshop.send()\n\t/src/shop/send.go:9 +0x1d\ncreated by shop.main in goroutine 1\n\t/src/shop/main.go:3 +0x1d\n\n", i+2)
	}
	c := connect(t, report.Options{}, tree(t, files))
	wantText(t, c.text("analyze", paths("dumps"), false), "… and 984 more")
	processes := 0
	for _, page := range c.pages("analyze", paths("dumps").with("section", "processes").with("limit", count).with("offset", count-150)) {
		processes += len(page.Processes)
	}
	listed := 0
	for _, page := range c.pages("list_files", args{}) {
		listed += len(page.Files)
	}
	if processes != 150 || listed != count {
		t.Errorf("got %d of the last 150 processes, and %d folders", processes, listed)
	}
}
