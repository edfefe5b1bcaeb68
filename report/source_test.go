package report

import (
	"strings"
	"testing"
	"testing/fstest"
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
		site Frame
		want string
	}{
		{"the longest shared path", Frame{"x/db.(*Pool[...]).Get.func1", "/build/orders/db/pool.go", 4}, "orders/db/pool.go"},
		{"a Windows path", Frame{"x/db.(*Pool[...]).Get", `C:\billing\db\pool.go`, 4}, "billing/db/pool.go"},
		{"a closure in a variable", Frame{"x/db.init.func1", "/build/orders/db/pool.go", 9}, "orders/db/pool.go"},
		{"two that fit alike", Frame{"x/db.(*Pool[...]).Get", "/build/db/pool.go", 4}, ""},
		{"the one that has the function", Frame{"main.save", "/app/main.go", 3}, "cmd/b/main.go"},
		{"a library's file of the same name", Frame{"net/http.(*conn).serve", "/go/src/net/http/server.go", 3}, ""},
		{"a line after the function", Frame{"x/db.(*Pool[...]).Get", "/build/orders/db/pool.go", 7}, ""},
		{"a line after the file", Frame{"main.save", "/app/main.go", 5}, ""},
		{"no line", Frame{"main.save", "/app/main.go", 0}, ""},
		{"no site", Frame{}, ""},
		{"a folder that is passed over", Frame{"x.Run", "x/vendored.go", 3}, ""},
		{"a Java package", Frame{"shop.Cart.lambda$add$0", "Cart.java", 3}, "src/main/java/shop/Cart.java"},
		{"a constructor", Frame{"admin.Cart.<init>", "Cart.java", 2}, "src/main/java/admin/Cart.java"},
		{"another package's class", Frame{"lib.Cart.add", "Cart.java", 3}, ""},
		{"a method that is not there", Frame{"shop.Cart.remove", "Cart.java", 3}, ""},
		{"Kotlin outside its package's folder", Frame{"shop.live.Feed$poll$1.invokeSuspend", "Feed.kt", 3}, "src/Feed.kt"},
		{"a Kotlin property", Frame{"shop.live.Feed.getSize", "Feed.kt", 4}, "src/Feed.kt"},
		{"a recording, which names no file", Frame{"shop.Cart$Line.add", "", 3}, "src/main/java/shop/Cart.java"},
		{"a recording of Kotlin", Frame{"shop.live.FeedKt.poll", "", 3}, "src/Feed.kt"},
	} {
		source := &Source{}
		search, err := FindSource(sources, []WantedSource{{test.site, &source}})
		if err != nil || (source == nil) != (test.want == "") || source != nil && (source.File != test.want || search.Found != 1) {
			t.Errorf("%s: got %+v (%v), want %q", test.why, source, err, test.want)
		}
	}
}

func TestSourceLines(t *testing.T) {
	long := strings.Repeat("é", 1000)
	r := Report{Findings: []Finding{{Site: Frame{"main.f", "f.go", 2}}}}
	if _, err := r.AttachSource(fstest.MapFS{"f.go": {Data: []byte("func f() {\r\n\t" + long + "\r\n3\n4\n5\n6\n")}}); err != nil {
		t.Fatal(err)
	}
	source := r.Findings[0].Source
	if got, want := strings.Join(source.Lines, "|"), "func f() {|\t"+long[:238]+"…|3|4|5"; got != want || source.FirstLine != 1 {
		t.Errorf("from line %d: %s", source.FirstLine, got)
	}
}
