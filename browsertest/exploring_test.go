//go:build browser

package browsertest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (b *tab) back() {
	b.t.Helper()
	eval[bool](b, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true}); history.back() })`)
	b.settle()
}

func (b *tab) reload() {
	b.t.Helper()
	eval[bool](b, `window.stale = true, setTimeout(() => location.reload()), true`)
	b.waitFor(`!window.stale`)
	b.settle()
}

// wideDump has one goroutine in each of many functions, below a library's frames, and a crowd in one more.
func wideDump(functions, crowd int) string {
	var text strings.Builder
	for i := range functions + crowd {
		fmt.Fprintf(&text, "goroutine %d [select]:\nsync.inner()\n\t/go/a.go:1\nsync.outer()\n\t/go/a.go:2\n"+
			"example.com/shop/averyveryverylongpackagename.work%d()\n\t/w.go:1\n\n", i+1, min(i, functions))
	}
	return text.String()
}

func TestBackReloadAndTheTabsKeepThePlace(t *testing.T) {
	b := openDump(t, wideDump(150, 0), "#tasks")
	b.search("work")
	b.choose("[name=only]", "Not idle")
	b.click(".table .more")
	b.click(".openable:nth-child(90) .toggle")
	b.click(".opened summary")
	b.waitFor(`document.querySelector(".opened .library")`)
	// A driver would scroll to the link before it clicks.
	eval[bool](b, `document.querySelector(".opened a[href^='#flame']").scrollIntoView({block: "center"}), true`)
	place := func() []string {
		return append(b.texts(".opened, [role=status], .table .more"), eval[string](b,
			`[Math.round(scrollY), ...[...document.querySelectorAll("#drawn [name]")].map(control => control.value)].join()`))
	}
	before := place()
	if strings.HasPrefix(before[len(before)-1], "0,") {
		t.Fatal("the page has not scrolled")
	}
	for _, trip := range []struct {
		name string
		make func()
	}{
		{"a link and Back", func() { b.click(`.opened a[href^="#flame"]`); b.back() }},
		{"a reload", b.reload},
		{"other tabs", func() {
			b.click("[data-view=findings]")
			b.click("[data-view=flame]")
			b.click("[data-view=inputs]")
			b.reload()
			b.click("[data-view=tasks]")
		}},
	} {
		if trip.make(); !slices.Equal(place(), before) {
			t.Errorf("after %s the page shows\n%q, but showed\n%q", trip.name, place(), before)
		}
	}
}

func TestUnfoldingLibrariesKeepsTheStackOpen(t *testing.T) {
	b := openDump(t, wideDump(3, 0), "#tasks")
	b.click(".toggle")
	b.click("[name=frames]")
	b.wantText(".opened .library", "sync.inner", "sync.outer")
	b.wantSameAfterReload()
}

func TestASearchDoesNotChangeTheKindOfWait(t *testing.T) {
	b := openCase(t, "go-contention-trace", "#recorded")
	event := func() string { return eval[string](b, `document.querySelector("[name=event]").value`) }
	first := event()
	b.search("syscall.Accept4")
	shown := b.texts("#drawn")
	if b.open(eval[string](b, "location.href")); event() != first || !slices.Equal(b.texts("#drawn"), shown) {
		t.Errorf("the address shows %s, but showed %s", event(), first)
	}
	b.click(".leads a[href*=event]")
	if b.wantText(".opened mark", "syscall.Accept4"); event() == first {
		t.Errorf("the link stays at %s", first)
	}
}

func TestThreadsSortByAgeAndCPUTimeBothWays(t *testing.T) {
	b := openDump(t, bankDump(), "#tasks?list=tasks")
	const age, cpu = "#drawn th:nth-last-child(2)", "#drawn th:last-child"
	for _, step := range []struct{ head, order, first, shows string }{
		{age, "descending", "#3 ", "17 min"}, {age, "ascending", "#31 ", "16 min"},
		{cpu, "descending", "#31 ", "310 ms"}, {cpu, "ascending", "#3 ", "30 ms"},
	} {
		b.click(step.head + " button")
		b.wantText("#drawn tbody tr:first-child", step.first, step.shows)
		b.wantCount("#drawn th[aria-sort]", 1)
		arrow := eval[string](b, `getComputedStyle(document.querySelector(`+quote(step.head+"[aria-sort="+step.order+"] button")+`), "::after").content`)
		if want := map[string]string{"ascending": "▲", "descending": "▼"}[step.order]; !strings.Contains(arrow, want) {
			t.Errorf("%s is shown as %s", step.order, arrow)
		}
	}
	b.wantSameAfterReload()
	b.choose("[name=list]", "Groups")
	b.wantText(".openable:has(.critical)", "17 min", "860 ms")
}

func TestABoxOfNarrowOnesZoomsToThemAll(t *testing.T) {
	b := openDump(t, wideDump(29, 400), "#flame")
	b.wantTexts(`.flame [title*="and 28 more"]`, "+29")
	b.click(`.flame [title*="and 28 more"]`)
	b.wantText(".readout", "29 tasks")
	b.wantCount(`.flame .own`, 29)
	b.wantCount(".bundled li", 29)
	b.wantSameAfterReload()
	b.click(".bundled button")
	b.wantText("#drawn p", "List the 1 task in this function")
	b.wantCount(".bundled", 0)

	// Too many for one row are split again.
	b = openDump(t, wideDump(1000, 400), "#flame")
	b.click(`.flame [title*="and 999 more"]`)
	b.wantCount(`.flame [title*="and 99 more"]`, 10)
	b.click(`.flame button:last-child`)
	b.wantCount(`.flame .own`, 100)
	b.wantSameAfterReload()
}

func TestANarrowBoxShowsTheEndOfItsName(t *testing.T) {
	b := openDump(t, wideDump(12, 0), "#flame")
	cut := eval[[]float64](b, `{
		const box = document.querySelector(".flame .own");
		const [outer, name] = [box, box.firstChild].map(e => e.getBoundingClientRect());
		[outer.left - name.left, name.right - outer.right];
	}`)
	if cut[0] <= 0 || cut[1] > 0 {
		t.Errorf("%v pixels are cut from the start and the end", cut)
	}
}

func TestTheBlamedLineIsOnTop(t *testing.T) {
	b := openCase(t, "spring-hikari-exhausted", "#time")
	b.wantText(".legend li:nth-child(2).blamed", "cause of saturation")
	b.wantCount(".plot path.blamed:last-child", 1)
	b.wantText("#drawn tbody tr:first-child", "cause of saturation")
}

func TestACrowdDoesNotFlattenTheLines(t *testing.T) {
	dir := t.TempDir()
	for dump := 1; dump <= 3; dump++ {
		writeDump(t, fmt.Sprint(dir, "/goroutine-", dump, ".txt"), wideDump(200, 2*dump))
	}
	b := newTab(t)
	b.open(reportOf(t, "analyze", dir) + "#time")
	b.wantText(".chart .legend", "6 averyveryverylongpackagename.work200", "206 all tasks (not drawn)")
	b.wantTexts(".plot .y", "0", "2", "4", "6", "8")
}

func TestSingleTasksBeginWithTheCauses(t *testing.T) {
	b := openDump(t, strings.Replace(bankDump(), `"pool-1-thread-3"`, thread("first", 2, "RUNNABLE", "at bank.Audit.sum(Audit.java:3)")+`"pool-1-thread-3"`, 1), "#tasks?list=tasks")
	b.wantTexts(".openable:nth-child(-n+4) bdi", "pool-1-thread-3", "pool-1-thread-7", "pool-1-thread-13", "pool-1-thread-20")
}

func TestLocksThatNobodyWantsAreFolded(t *testing.T) {
	b := openDump(t, jstack(
		thread("holder", 2, "RUNNABLE", "at bank.Bank.pay(Bank.java:6)", "- locked <0x00000007000000a1> (a bank.Buffer)",
			"- locked <0x00000007000000a2> (a bank.Account)", "- locked <0x00000007000000a3> (a bank.Stream)"),
		thread("waiter", 3, "BLOCKED (on object monitor)", "at bank.Bank.pay(Bank.java:5)", "- waiting to lock <0x00000007000000a2> (a bank.Account)"),
	), "#tasks?q=holder")
	b.wantTexts(".members .muted a", "Account 0x7000000a2")
	b.wantTexts(".members summary", "holds 2 more locks")
	b.click(".members summary")
	b.wantText(".members", "Buffer 0x7000000a1", "Stream 0x7000000a3")
}

func TestAFindingFoldsTheOuterFramesOfADeepStack(t *testing.T) {
	dump := "panic: no stock\n\ngoroutine 1 [running]:\n"
	for i := range 30 {
		dump += fmt.Sprintf("main.layer%d()\n\t/src/main.go:%d +0x1\n", i, i+1)
	}
	b := openDump(t, dump, "")
	b.wantCount(".finding .frames div", 8)
	b.click(".finding .frames summary")
	b.wantCount(".finding .frames div", 30)
}

func TestInAFleetAViewOpensOnAProcessThatHasSomething(t *testing.T) {
	root := t.TempDir()
	for folder, name := range map[string]string{"dump": "jvm25-deadlock-jstack", "series": "go-leak-series", "trace": "go-contention-trace"} {
		copyCase(t, name, filepath.Join(root, folder), func(text string) string { return text })
	}
	b := newTab(t)
	b.open(reportOf(t, "analyze", root))
	shown := map[string]string{}
	b.visitViews(func(view string) {
		b.wantCount("#drawn .empty", 0)
		shown[view] = eval[string](b, `document.querySelector("#process")?.value ?? ""`)
	})
	if !strings.HasSuffix(shown["tasks"], "dump") || !strings.HasSuffix(shown["time"], "series") || !strings.HasSuffix(shown["recorded"], "trace") {
		t.Errorf("the views open on %v", shown)
	}
}

// wantNothingCut checks that no card scrolls or hides its side, and that no word or line number is broken.
func (b *tab) wantNothingCut() {
	b.t.Helper()
	b.wantNoSideScroll()
	cut := eval[[]string](b, `{
		const cut = [...document.querySelectorAll("main .card")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className);
		const [texts, range] = [document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), new Range()];
		while (texts.nextNode()) {
			const text = texts.currentNode;
			if (!text.parentElement.checkVisibility() || text.parentElement.closest("pre")) continue;
			for (const word of text.data.matchAll(/\b\w{2,30}\b(:\d+)?/g)) {
				range.setStart(text, word.index);
				range.setEnd(text, word.index + word[0].length);
				if (new Set([...range.getClientRects()].filter(r => r.width > 0).map(r => Math.round(r.top))).size > 1) cut.push(word[0]);
			}
		}
		cut;
	}`)
	if len(cut) > 0 {
		b.t.Errorf("%s cuts %q", eval[string](b, "location.hash"), cut)
	}
}

func TestOnAPhoneTheHeadingAndPathsBreakBetweenTheirParts(t *testing.T) {
	b := openCase(t, "spring-hikari-exhausted", "#inputs")
	for width := int64(330); width < 420; width += 15 {
		b.resize(width, 740)
		if !eval[bool](b, `(parts => parts.length > 5 && parts.every(e => e.offsetHeight < 30))([...document.querySelectorAll("h1 > *, #inputs code > span")])`) {
			t.Errorf("at %d pixels a part of the heading or of a path is broken", width)
		}
	}
}

func TestOnAPhoneNothingIsCut(t *testing.T) {
	for _, dump := range []string{bankDump(), tomcatDump(), quoteDump} {
		b := openDump(t, dump, "")
		b.resize(360, 740)
		b.visitViews(func(string) { b.wantNothingCut() })
		b.click("[data-view=tasks]")
		b.choose("[name=list]", "Single tasks")
		b.click(".toggle")
		b.wantNothingCut()
		if rows, functions := len(b.texts(".openable")), len(b.texts(".openable .where .whole")); functions != rows {
			t.Errorf("%d of %d tasks show their function", functions, rows)
		}
	}
}
