//go:build browser

package browsertest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

// wantFound checks how many tasks each search finds.
func (b *tab) wantFound(searches map[string]int) {
	b.t.Helper()
	for search, want := range searches {
		b.search(search)
		if got := b.texts("[role=status]")[0]; !strings.HasPrefix(got, fmt.Sprint(want, " ")) {
			b.t.Errorf("%s finds %s, want %d", search, got, want)
		}
	}
}

func TestSearch(t *testing.T) {
	b := openDump(t, shopDump, "#tasks")
	b.wantFound(map[string]int{
		"SERVE": 3, "serve -ship": 1, "pay.go:20": 1, "pay ship": 0, `"pay:20 /app"`: 1, "blocked": 1, "(*Mutex)": 1, "parent:1": 2,
		"id:9007199254740993": 1, "id:9007199254740992": 0, "-id:1": 3,
	})
	b.search("nowhere")
	b.click(".no-match .clear")
	b.wantCount(".openable", 3)
}

const quoteDump = `goroutine 669 [chan send, 3 minutes]:
shop/shipping.(*Quoter).Quote.func1({0x1, 0x2})
	/src/transport.go:245 +0x1d
created by shop/shipping.(*Quoter).Quote in goroutine 7
	/src/quote.go:18 +0x1

goroutine 7 [chan receive]:
main.sendAll()
	/src/main.go:669 +0x1
shop/shipping.(*Quoter).Quote()
	/src/quote.go:18 +0x1
created by main.main in goroutine 1
	/src/main.go:5 +0x1

goroutine 6690 [IO wait]:
shop/shipping.(*Quoter).QuoteAll()
	/src/transport.go:2450 +0x1
created by main.main in goroutine 1
	/src/main.go:5 +0x1

goroutine 9 [select]:
main.waitForIO()
	/src/httptransport.go:245 +0x1
created by main.main in goroutine 1
	/src/main.go:5 +0x1
`

func TestSearchFindsWhatAGoDumpAndItsFindingsPrint(t *testing.T) {
	openDump(t, quoteDump, "#tasks").wantFound(map[string]int{
		"Quoter.Quote": 3, "Quoter.Quote:245": 1, "Quoter.Quote (line 245)": 1, "transport.go:245": 1, "transport.go:24": 0,
		"shipping.Quoter": 3, "Quoter.Quote:245 → … → Quoter.Quote": 1,
		"669": 1, "#669": 1, "goroutine 669": 1, "goroutine 669 [chan send, 3 minutes]:": 1, "-#669": 3,
		"chan send": 1, `"chan send"`: 1, "-chan send": 3, "io wait": 1, "[select]": 1,
		"shop/shipping.(*Quoter).Quote.func1({0x1, 0x2})":                   1,
		"/src/transport.go:245 +0x1d":                                       1,
		"shop/shipping.(*Quoter).Quote.func1 (transport.go:245), a channel": 1,
		"started by shop/shipping.(*Quoter).Quote (quote.go:18)":            1,
		"created by shop/shipping.(*Quoter).Quote in goroutine 7":           1,
	})
}

func TestSearchFindsWhatJstackPrints(t *testing.T) {
	openDump(t, bankDump(), "#tasks").wantFound(map[string]int{
		"TIMED_WAITING": 1, "WAITING": 1, "waiting": 2, "java.lang.Thread.State: BLOCKED (on object monitor)": 6,
		"pool-1-thread-2": 0, "pool-1-thread-20": 1, `"pool-1-thread-3" #3 prio=5 os_prio=0 cpu=30.00ms`: 1,
		"at bank.Bank.transfer(Bank.java:6)": 6, "at java.lang.Thread.sleep(java.base@17.0.15/Native Method)": 1,
		"- locked <0x00000007000000a1> (a bank.Account)": 3,
	})
}

func TestSearchCountsTheLabelsOfAProfile(t *testing.T) {
	b := openDump(t, `goroutine profile: total 12
7 @ 0x1
# labels: {"tenant":"acme"}
#	0x1	main.ship+0x1	/app/ship.go:40

5 @ 0x1
#	0x1	main.ship+0x1	/app/ship.go:40

`, "#tasks?q=acme")
	b.wantText("[role=status]", "7 of 12 tasks")
	b.wantText(".members", "7 × tenant=acme")
	b.search("select")
	b.wantText(".no-match", "only count tasks")
	b.search("-acme")
	b.wantText("[role=status]", "5 of 12 tasks")
}

func TestNothingMatchesSaysWhatDoes(t *testing.T) {
	b := openDump(t, quoteDump, "#tasks?q=transport.go:24")
	b.wantText(".no-match", "No task has transport.go:24", "3 tasks for transport.go", "chan send", "IO wait", "#9")
	b.search("Quoter.QuoteAny")
	b.click(".leads a")
	b.wantText(".openable", "QuoteAll")
	b.search("sendAll waitForIO")
	b.wantText(".leads", "1 task for sendAll alone", "1 task for waitForIO alone")

	b = openDump(t, shopDump, "#tasks?q=ship&state=blocked")
	b.click(".leads a")
	b.wantText("[role=status]", "2 of 4 tasks")
}

func TestTheTasksInAFunctionAreJustThose(t *testing.T) {
	b := openDump(t, quoteDump, "#flame")
	b.click(`.flame [title^="shipping.(*Quoter).Quote:"]`)
	b.wantText("#drawn p", "List the 1 task in this function")
	b.click(`#drawn p a[href^="#tasks"]`)
	b.wantText("[role=status]", "1 of 4 tasks")
	b.wantText(".members", "#7")
	b.click(".chosen")
	b.wantCount(".openable", 4)
}

func TestASearchedRowHasItsOwnWaitAndTrend(t *testing.T) {
	dir := t.TempDir()
	for dump := 1; dump <= 3; dump++ {
		text := "goroutine 1 [chan receive]:\nmain.main()\n\t/a.go:1 +0x1\n\n"
		add := func(id int, caller string, minutes int) {
			text += fmt.Sprintf("goroutine %d [select, %d minutes]:\nmain.get()\n\t/a.go:9 +0x1\nmain.%s()\n\t/a.go:20 +0x1\n"+
				"created by main.main in goroutine 1\n\t/a.go:2 +0x1\n\n", id, minutes+dump, caller)
		}
		add(2, "steady", 40)
		add(3, "steady", 10)
		for i := range 5 * dump {
			add(10+i, "growing", 2)
		}
		writeDump(t, fmt.Sprint(dir, "/goroutine-", dump, ".txt"), text)
	}
	b := newTab(t)
	b.open(reportOf(t, "analyze", dir) + "#tasks")
	for search, want := range map[string][2]string{
		"main.get": {"43 min", "7 → 12 → 17"}, "growing": {"5 min", "5 → 10 → 15"}, "steady": {"43 min", "2 → 2 → 2"}, "#3": {"13 min", ""},
	} {
		b.search(search)
		b.wantText(".openable", want[0])
		if got := eval[string](b, `document.querySelector(".openable .spark")?.ariaLabel ?? ""`); got != want[1] {
			t.Errorf("the trend of %s is %q, want %q", search, got, want[1])
		}
	}
}

// Package web's own test holds Go to the same table.
func TestTheScriptWordsFiguresAsGoDoes(t *testing.T) {
	script, err := os.ReadFile("../report/render/web/script/format.js")
	if err != nil {
		t.Fatal(err)
	}
	var table map[string][][2]json.RawMessage
	if text, err := os.ReadFile("../report/render/web/testdata/words.json"); err != nil || json.Unmarshal(text, &table) != nil || len(table) == 0 {
		t.Fatal("the table cannot be read", err)
	}
	b := newTab(t)
	for name, rows := range table {
		for _, row := range rows {
			call := fmt.Sprintf("%s(%s)", name, row[0])
			if got := eval[string](b, "(() => {"+strings.ReplaceAll(string(script), "export ", "")+"return "+call+"})()"); quote(got) != string(row[1]) {
				t.Errorf("%s is %q, want %s", call, got, row[1])
			}
		}
	}
}
