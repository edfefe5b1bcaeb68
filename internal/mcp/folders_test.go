package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
	"taskdump/parse"
	"taskdump/report"
)

func TestOpenFoldersNeedsRealFolders(t *testing.T) {
	for _, dirs := range [][]string{nil, {""}, {cases, "missing"}, {"folders.go"}} {
		if _, err := OpenFolders(dirs); err == nil {
			t.Errorf("%q was accepted", dirs)
		}
	}
}

func TestPathsOutsideAreRefused(t *testing.T) {
	dir := tree(t, map[string]string{"in.txt": goroutines(1, 1), "../dumps-private/out.txt": goroutines(1, 1)})
	c := connect(t, report.Options{}, dir)
	for path, cause := range map[string]string{
		"../dumps-private/out.txt":       `cannot hold ".."`,
		"dumps/../dumps-private/out.txt": `cannot hold ".."`,
		dir + "-private/out.txt":         "outside",
		filepath.Dir(dir):                "outside",
		"-":                              "standard input",
		"http://dumps.invalid/":          "URL",
		"s3://bucket/key":                "URL",
	} {
		c.refuses("analyze", paths(path), cause)
		c.refuses("tasks", paths("in.txt", path), cause)
		c.refuses("diff", args{"before": path, "after": "in.txt"}, cause)
		c.refuses("list_files", args{"folder": path}, cause)
	}
	for _, path := range []string{"in.txt", "./in.txt", "dumps/in.txt", "dumps/", ".", dir, filepath.Join(dir, "in.txt")} {
		if inputs := c.call("analyze", paths(path).with("section", "inputs")).Inputs; len(inputs) != 1 || inputs[0].Path != "dumps/in.txt" {
			t.Errorf("%s gave %v", path, inputs)
		}
	}
}

func TestFoldersOfOneNameAreToldApart(t *testing.T) {
	c := connect(t, report.Options{}, tree(t, map[string]string{"a.txt": goroutines(1, 1)}), tree(t, map[string]string{"a.txt": goroutines(2, 1)}))
	files := c.call("list_files", args{}).Files
	if len(files) != 2 || c.call("tasks", paths(files[0].Path)).Matched != 1 || c.call("tasks", paths(files[1].Path)).Matched != 2 {
		t.Errorf("the folders are %+v", files)
	}
	c.refuses("analyze", paths("a.txt"), "under dumps, dumps-2")
}

func TestRedactedPathsNameNoUserAndCanBeAskedFor(t *testing.T) {
	c := connect(t, report.Options{Redact: true}, tree(t, map[string]string{"home/alice/a.txt": goroutines(1, 1), "home/bob/a.txt": goroutines(2, 1)}))
	for i, home := range c.call("list_files", args{"folder": "dumps/home"}).Files {
		dump := c.call("list_files", args{"folder": home.Path}).Files[0].Path
		read := c.call("analyze", paths(dump).with("section", "inputs")).Inputs[0].Path
		if !strings.HasPrefix(dump, "dumps/home/user-") || read != dump || c.call("tasks", paths(dump)).Matched != i+1 {
			t.Errorf("%s holds %s, which is read as %s", home.Path, dump, read)
		}
	}
	c.refuses("analyze", paths("dumps/home/user-000000/a.txt"), "user-000000")
}

func TestPathsGroupAsOnTheCommandLine(t *testing.T) {
	leak := func(n int) string { return fixture(t, "go-leak-series", fmt.Sprintf("goroutine-%d.txt", n)) }
	dir := tree(t, map[string]string{
		"x/one.txt": leak(1), "y/two.txt": leak(2), "y/three.txt": leak(3), "before/g.txt": leak(1), "after/g.txt": leak(3),
		"text/jstack.txt":   fixture(t, "jvm21-pinned-jstack-json", "jstack.txt"),
		"json/threads.json": fixture(t, "jvm21-pinned-jstack-json", "threads.json"),
	})
	must(t, os.CopyFS(filepath.Join(dir, "both"), os.DirFS(cases+"/jvm21-pinned-jstack-json/input")))
	must(t, os.CopyFS(filepath.Join(dir, "fleet"), os.DirFS(cases+"/go-fleet-outlier/input")))
	t.Chdir(dir)
	replicas, err := filepath.Glob("fleet/*/*")
	must(t, err)
	folders := open(t, ".")
	for _, given := range [][]string{
		{"fleet"}, {"fleet/quotes-1", "fleet/quotes-2"}, replicas, {"before", "after"}, {"x", "y"}, {"y", "y/two.txt"},
		{"y/two.txt", "y/three.txt"}, {"x/one.txt", "y/two.txt", "y/three.txt"}, {"before/g.txt", "after/g.txt"},
		{"both/jstack.txt", "both/threads.json"}, {"text/jstack.txt", "json/threads.json"}, {"text", "json/threads.json"},
	} {
		want, err := parse.Paths(t.Context(), given, nil)
		must(t, err)
		got, err := folders.read(t.Context(), given)
		must(t, err)
		if !slices.Equal(outline(got), outline(want)) {
			t.Errorf("%v:\n got %v\nwant %v", given, outline(got), outline(want))
		}
	}
}

// outline gives the tasks in each snapshot of each process, and the findings.
func outline(incident *graph.Incident) []string {
	r := report.Analyze(incident, report.Options{})
	lines := []string{fmt.Sprint(len(r.Inputs), " inputs")}
	for _, p := range r.Processes {
		lines = append(lines, "process")
		for _, snapshot := range p.Snapshots {
			lines = append(lines, fmt.Sprint(snapshot.Tasks))
		}
	}
	for _, f := range r.Findings {
		lines = append(lines, f.ID+f.Severity.String())
	}
	return lines
}
