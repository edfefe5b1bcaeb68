package source

import (
	"strings"
	"testing"
	"testing/fstest"

	"taskdump/report"
)

func TestFindSource(t *testing.T) {
	const get = "package db\n\nfunc (p *Pool[T]) Get() {\n\tgo func() {\n\t}()\n}\n\nvar hook = func() {\n\twait()\n}\n"
	sources := fstest.MapFS{}
	for name, code := range map[string]string{
		"orders/db/pool.go":             get,
		"billing/db/pool.go":            get,
		"internal/http/server.go":       "package http\n\nfunc Listen() {\n}\n",
		"cmd/a/main.go":                 "package main\n\nfunc load() {\n}\n",
		"cmd/b/main.go":                 "\uFEFFpackage main\r\n\r\nfunc save() {\r\n}\r\n",
		"node_modules/x/vendored.go":    "package x\n\nfunc Run() {\n}\n",
		"src/main/java/shop/Cart.java":  "package shop;\nclass Cart {\n  void add() {}\n}\n",
		"src/main/java/admin/Cart.java": "package admin;\nclass Cart {\n  void add() {}\n}\n",
		"src/Feed.kt":                   "package shop.live\nclass Feed {\n  fun poll() = launch { }\n  val size get() = 1\n}\n",
	} {
		sources[name] = &fstest.MapFile{Data: []byte(code)}
	}
	for _, test := range []struct {
		why  string
		site report.Frame
		want string
	}{
		{"the longest shared path", report.Frame{Function: "x/db.(*Pool[...]).Get.func1", File: "/build/orders/db/pool.go", Line: 4}, "orders/db/pool.go"},
		{"a Windows path", report.Frame{Function: "x/db.(*Pool[...]).Get", File: `C:\billing\db\pool.go`, Line: 4}, "billing/db/pool.go"},
		{"a closure in a variable", report.Frame{Function: "x/db.init.func1", File: "/build/orders/db/pool.go", Line: 9}, "orders/db/pool.go"},
		{"two that fit alike", report.Frame{Function: "x/db.(*Pool[...]).Get", File: "/build/db/pool.go", Line: 4}, ""},
		{"the one that has the function", report.Frame{Function: "main.save", File: "/app/main.go", Line: 3}, "cmd/b/main.go"},
		{"a library's file of the same name", report.Frame{Function: "net/http.(*conn).serve", File: "/go/src/net/http/server.go", Line: 3}, ""},
		{"a line after the function", report.Frame{Function: "x/db.(*Pool[...]).Get", File: "/build/orders/db/pool.go", Line: 7}, ""},
		{"a line after the file", report.Frame{Function: "main.save", File: "/app/main.go", Line: 5}, ""},
		{"no line", report.Frame{Function: "main.save", File: "/app/main.go", Line: 0}, ""},
		{"no site", report.Frame{}, ""},
		{"a folder that is passed over", report.Frame{Function: "x.Run", File: "x/vendored.go", Line: 3}, ""},
		{"a Java package", report.Frame{Function: "shop.Cart.lambda$add$0", File: "Cart.java", Line: 3}, "src/main/java/shop/Cart.java"},
		{"a constructor", report.Frame{Function: "admin.Cart.<init>", File: "Cart.java", Line: 2}, "src/main/java/admin/Cart.java"},
		{"another package's class", report.Frame{Function: "lib.Cart.add", File: "Cart.java", Line: 3}, ""},
		{"a method that is not there", report.Frame{Function: "shop.Cart.remove", File: "Cart.java", Line: 3}, ""},
		{"Kotlin outside its package's folder", report.Frame{Function: "shop.live.Feed$poll$1.invokeSuspend", File: "Feed.kt", Line: 3}, "src/Feed.kt"},
		{"a Kotlin property", report.Frame{Function: "shop.live.Feed.getSize", File: "Feed.kt", Line: 4}, "src/Feed.kt"},
		{"a recording, which names no file", report.Frame{Function: "shop.Cart$Line.add", File: "", Line: 3}, "src/main/java/shop/Cart.java"},
		{"a recording of Kotlin", report.Frame{Function: "shop.live.FeedKt.poll", File: "", Line: 3}, "src/Feed.kt"},
	} {
		source := &report.Source{}
		search, err := Find(sources, []Wanted{{test.site, &source}})
		if err != nil || (source == nil) != (test.want == "") || source != nil && (source.File != test.want || search.Found != 1) {
			t.Errorf("%s: got %+v (%v), want %q", test.why, source, err, test.want)
		}
	}
}

func TestSourceLines(t *testing.T) {
	long := strings.Repeat("é", 1000)
	r := report.Report{Findings: []report.Finding{{Site: report.Frame{Function: "main.f", File: "f.go", Line: 2}}}}
	if _, err := Find(fstest.MapFS{"f.go": {Data: []byte("func f() {\r\n\t" + long + "\r\n3\n4\n5\n6\n")}}, WantedBy(&r)); err != nil {
		t.Fatal(err)
	}
	source := r.Findings[0].Source
	if got, want := strings.Join(source.Lines, "|"), "func f() {|\t"+long[:238]+"…|3|4|5"; got != want || source.FirstLine != 1 {
		t.Errorf("from line %d: %s", source.FirstLine, got)
	}
}
