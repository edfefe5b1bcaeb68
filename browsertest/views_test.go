//go:build browser

package browsertest

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// search pastes into the search box, and waits until the address has the text.
func (b *tab) search(text string) {
	b.t.Helper()
	eval[bool](b, `document.activeElement.blur(), true`)
	b.press("/")
	// Unlike a keyboard, Chromium's driver also types a key whose default was prevented.
	eval[bool](b, `document.activeElement.select(), true`)
	b.must("paste", b.page.insert(text))
	b.waitFor(`new URLSearchParams(location.hash.split("?")[1]).get("q") === ` + quote(text))
}

// choose picks the first option of a menu that holds the text.
func (b *tab) choose(menu, text string) {
	b.t.Helper()
	eval[bool](b, `{
		const menu = document.querySelector(`+quote(menu)+`);
		[...menu.options].find(option => option.text.includes(`+quote(text)+`)).selected = true;
		menu.dispatchEvent(new Event("change"));
	}`)
	b.settle()
}

// tabTo presses Tab until the focus is on an element that matches.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	for range 60 {
		if b.press(kb.Tab); eval[bool](b, `document.activeElement.matches(`+quote(selector)+`)`) {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}

// wantSameAfterReload checks that the address holds all that is shown.
func (b *tab) wantSameAfterReload() {
	b.t.Helper()
	const shown = "#drawn [role=status], #drawn tbody tr, #drawn .flame"
	before, address := b.texts(shown), eval[string](b, "location.href")
	if b.open(address); len(before) == 0 || !slices.Equal(b.texts(shown), before) {
		b.t.Errorf("%s shows\n%q, but showed\n%q", address, b.texts(shown), before)
	}
}

const shopDump = `goroutine 1 [chan receive, 9 minutes]:
main.main()
	/app/main.go:10 +0x1

goroutine 2 [sync.Mutex.Lock, 3 minutes]:
sync.runtime_SemacquireMutex(0x1)
	/go/src/runtime/sema.go:77 +0x1
sync.(*Mutex).Lock(0x1)
	/go/src/sync/mutex.go:90 +0x1
main.pay()
	/app/pay.go:20 +0x1
main.serve()
	/app/main.go:30 +0x1
created by main.main in goroutine 1
	/app/main.go:8 +0x1

goroutine 3 [select]:
main.ship()
	/app/ship.go:40 +0x1
main.serve()
	/app/main.go:31 +0x1
created by main.main in goroutine 1
	/app/main.go:8 +0x1

goroutine 9007199254740993 [select]:
main.ship()
	/app/ship.go:40 +0x1
main.serve()
	/app/main.go:31 +0x1
created by main.serve in goroutine 3
	/app/main.go:29 +0x1
`

func openDump(t *testing.T, text, fragment string) *tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "dump.txt")
	writeDump(t, file, text)
	b := newTab(t)
	b.open(reportOf(t, "analyze", file) + fragment)
	return b
}

func TestFromAGroupToOneTaskByKeyboard(t *testing.T) {
	b := openDump(t, shopDump, "")
	b.tabTo("[data-view=tasks]")
	b.press(kb.Enter)
	b.tabTo("[name=state]")
	b.press("b")
	b.wantText("[role=status]", "1 of 4 tasks in 1 group")
	b.wantText(".site", "main.pay (pay.go:20)")
	b.wantCount(".library", 0)
	b.tabTo(".frames summary")
	b.press(kb.Enter)
	b.waitFor(`document.querySelector(".opened .library")`)
	b.wantText(".library", "sync.(*Mutex).Lock (mutex.go:90)")

	b.wantText(".members", "#2 · 3 min · from #1")
	b.tabTo(".members .muted a")
	b.press(kb.Enter)
	b.wantText(".openable", "#1", "main.main:10", "9 min")
	b.wantCount(":focus", 1)
	b.wantSameAfterReload()
}

func TestSortingAndFiltersAreInTheLink(t *testing.T) {
	b := openDump(t, shopDump, "#tasks")
	b.wantText("#drawn tbody tr:first-child", "main.ship")
	b.click("#drawn th:last-child button")
	b.wantText("#drawn tbody tr:first-child", "main.main", "9 min")
	b.wantSameAfterReload()
	b.search("serve")
	b.click("[data-view=flame]")
	b.wantText("[role=status]", "3 of 4 tasks")
}

func TestFlameGraph(t *testing.T) {
	b := openDump(t, shopDump, "#flame")
	want := func(boxes ...string) {
		t.Helper()
		if got := b.texts(".flame button"); !slices.Equal(got, boxes) {
			t.Errorf("the boxes are %q, want %q", got, boxes)
		}
	}
	want("all", "main.serve", "main.main", "main.pay", "main.ship", "sync.(*Mutex).Lock …")
	if got := eval[string](b, `document.querySelector(".flame button:nth-child(2)").style.width`); got != "75%" {
		t.Errorf("3 of 4 tasks are %s wide", got)
	}

	b.tabTo(".flame button")
	b.press(kb.ArrowDown)
	b.wantText(".readout", "main.serve", "3 tasks (75%)", "1 task blocked", "2 tasks waiting")
	b.press(kb.ArrowDown + kb.ArrowRight + kb.ArrowLeft + kb.Enter)
	want("all", "main.serve", "main.pay", "sync.(*Mutex).Lock …")
	b.wantText(":focus", "main.pay")
	b.press(kb.Escape)
	b.wantCount(".flame button", 6)
	eval[bool](b, "history.back(), true")
	b.waitFor(`location.hash.includes("zoom")`)
	b.settle()
	b.wantCount(".flame button", 4)
	b.wantSameAfterReload()

	b.click("[name=frames]")
	b.click("[name=root]")
	b.wantText(".flame button:nth-child(-n+4)", "main.ship", "sync.runtime_SemacquireMutex")
}

func TestTheFlameGraphLeavesRoomForTheCause(t *testing.T) {
	b := openCase(t, "jvm21-pinned-carriers", "#flame?only=busy")
	b.wantText("[role=status]", "579 without a stack not drawn")
	b.wantText(".at-fault", "WarehouseClient.reserve")
}

func TestCountsOverASeries(t *testing.T) {
	b := openCase(t, "go-leak-series", "#time")
	b.wantText(".chart .legend", "dump 3", "234 all tasks", "198 main.(*Quoter).lookup:34")
	b.tabTo(".plot")
	b.press(kb.ArrowLeft + kb.ArrowLeft)
	b.wantText(".chart .legend", "dump 1", "65 main.(*Quoter).lookup:34")
	b.wantText("#drawn tbody tr:first-child", "+133", "cause of leak")
}

func TestPinsAgainstCarriers(t *testing.T) {
	b := openCase(t, "spring-pgjdbc-pinned", "#time")
	b.wantText(".chart .legend", "4 pinned", "4 carriers")
	// Every share that the view gives is a finding's own.
	shares := regexp.MustCompile(`\d+%`).FindAllString(b.texts("#drawn")[0], -1)
	b.click("[data-view=findings]")
	b.wantText(".finding", shares...)
	b.click("[data-view=time]")
	b.click(`#drawn a[href^="#recorded"]`)
	b.wantText("[role=status]", "42 s in 165 events")
	b.wantText(".openable", "OrderRepository.countOpen")
}

func TestARecordingWithoutASnapshot(t *testing.T) {
	b := openCase(t, "go-contention-trace", "#recorded")
	b.wantCount("[data-view=tasks]", 0)
	b.wantText("#drawn tbody tr:first-child", "Convert", "lock")
	b.wantText(".flame", "Convert")
	b.choose("[name=event]", "Waiting for a CPU")
	b.wantText("[role=status]", "21 ms in 1,963 events")
	b.wantSameAfterReload()
}

func TestAMistypedLinkDoesNoHarm(t *testing.T) {
	b := openDump(t, shopDump, "")
	page := eval[string](b, "location.href")
	for _, fragment := range []string{
		"#nowhere", "#constructor", "#%", "#tasks?process=9", "#tasks?process=length", "#tasks?group=99", "#tasks?sort=x&state=x",
		"#flame?zoom=99.99", "#flame?zoom=x", "#waits?finding=x", "#tasks?node=9.x", "#flame?zoom=0.1.5.2", "#tasks?q=%22%001%22", "#recorded", "#time", "#processes",
	} {
		if b.open(page + fragment); b.texts("main")[0] == "" {
			t.Errorf("%s shows nothing", fragment)
		}
	}
}
