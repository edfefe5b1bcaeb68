//go:build browser

package browsertest

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reportOf runs a command that writes a report, and returns the page's address.
func reportOf(t testing.TB, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	taskdump(t, append(args, "-o", file)...)
	return (&url.URL{Scheme: "file", Path: file}).String()
}

// openCase opens the report of a labelled case at a fragment.
func openCase(t *testing.T, name, fragment string) *tab {
	t.Helper()
	b := newTab(t)
	b.open(reportOf(t, "analyze", fixture(name)) + fragment)
	return b
}

// visitViews calls check in each view of the page that is open.
func (b *tab) visitViews(check func(view string)) {
	b.t.Helper()
	for _, view := range eval[[]string](b, `[...document.querySelectorAll(".tabs a")].map(a => a.dataset.view)`) {
		b.click(".tabs [data-view=" + view + "]")
		check(view)
	}
}

// copyCase copies a case's dumps to a folder, with their text edited.
func copyCase(t *testing.T, name, dir string, edit func(string) string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(fixture(name), "*"))
	if err != nil || len(files) == 0 {
		t.Fatalf("%s has no dumps: %v", name, err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		writeDump(t, filepath.Join(dir, filepath.Base(file)), edit(string(text)))
	}
}

func writeDump(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEveryViewFitsAPhone(t *testing.T) {
	b := newTab(t)
	b.resize(360, 740)
	for _, name := range []string{
		"spring-pgjdbc-pinned", "go-deadlock-sigquit", "go-fleet-outlier", "go-healthy-profiles-protobuf",
		"jvm21-pin-trace", "jvm21-leak-jfr", "kotlin-leak-job-tree",
	} {
		b.open(reportOf(t, "analyze", fixture(name)))
		b.visitViews(func(view string) {
			b.wantNothingCut()
			text := strings.Join(b.texts("main"), "")
			if text == "" || strings.Contains(text, "NaN") || strings.Contains(text, "undefined") || strings.Contains(text, "[object") {
				t.Errorf("%s#%s shows %.500q", name, view, text)
			}
		})
		for _, message := range b.takeErrors() {
			t.Errorf("%s: %s", name, message)
		}
	}
}

func TestAFindingLeadsToItsTasksAndBack(t *testing.T) {
	b := openCase(t, "jvm21-pinned-carriers", "")
	b.wantText(".finding", "All 4 carriers are pinned", "InventoryService.java:46", "ReentrantLock")
	b.wantText(".chain li:last-child", "WarehouseClient.reserve")
	b.wantCount("#inputs", 0)

	b.click(`.finding .action[href^="#tasks"]`)
	b.wantText("[role=status]", "583 of 601 tasks in 2 groups")
	b.click(".openable .badge.critical")
	b.wantText(".finding:has(summary:focus)", "All 4 carriers are pinned")
}

func TestFindingsNeedNoScript(t *testing.T) {
	b := newTab(t)
	b.must("disable scripts", b.page.disableScripts())
	page := reportOf(t, "analyze", fixture("jvm25-deadlock-jstack"))
	b.must("open", b.page.navigate(page))
	b.wantText(".finding", "2 threads wait for each other's locks", "Take these locks in one order")
	b.wantText("#not-checked", "taskdump capture")
	b.wantCount("#inputs tbody tr", 1)
	b.wantCount(".scripted", 0)
}

func TestAHealthyProcessSaysWhatWasNotChecked(t *testing.T) {
	b := openCase(t, "go-healthy-sigquit", "")
	b.wantText(".notice", "No fault found in what could be checked")
	b.wantText("#not-checked", "over time", "taskdump capture")
}

func TestADamagedInputIsAnnounced(t *testing.T) {
	dir := t.TempDir()
	copyCase(t, "jvm21-pinned-carriers", dir, func(text string) string { return text[:len(text)/2] })
	b := newTab(t)
	b.open(reportOf(t, "analyze", dir))
	b.wantText(".notice.warning", "Incomplete: 3 inputs")
	b.click(".notice a")
	b.wantCount("#inputs .partial", 3)
}

func TestABaselineShowsKnownAndGone(t *testing.T) {
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	taskdump(t, "analyze", fixture("go-leak-series"), fixture("jvm25-deadlock-jstack"), "-o", baseline)
	b := newTab(t)
	b.open(reportOf(t, "analyze", fixture("go-leak-series"), fixture("go-panic"), "--baseline", baseline))
	b.wantText(".notice", "1 new, 1 known, 0 gone")
	b.wantText(".finding:not([open])", "Known", "Quoter.lookup")
	b.wantText(".finding[open]", "crash")
	b.wantText("#unconfirmed", "Escrow.deposit", "do not show platform threads")

	b.open(reportOf(t, "analyze", filepath.Join(fixture("go-fleet-outlier"), "quotes-1"), "--baseline", baseline))
	b.wantText("#gone", "Quoter.lookup")
}

func TestSourceLinesMarkTheSite(t *testing.T) {
	dir := t.TempDir()
	var code strings.Builder
	code.WriteString("package shop.wallet;\n")
	for line := 2; line <= 100; line++ {
		fmt.Fprintf(&code, "\tvoid deposit() { <b>%d</b> }\n", line)
	}
	writeDump(t, filepath.Join(dir, "shop", "wallet", "WalletService.java"), code.String())
	b := newTab(t)
	b.open(reportOf(t, "analyze", fixture("jvm25-deadlock-jstack"), "--source", dir))
	b.wantText(".source .site", "78 void deposit() { <b>78</b> }")
}

func TestAFleetOpensOnItsWorstProcess(t *testing.T) {
	b := openCase(t, "go-fleet-outlier", "#tasks")
	b.wantText("[role=status]", "302 tasks")
	b.choose("#process", "quotes-2")
	b.wantText("[role=status]", "37 tasks")
	b.click("[data-view=flame]")
	b.wantText("[role=status]", "37 tasks")

	b.click("[data-view=processes]")
	b.wantCount("#drawn tbody tr", 6)
	b.wantText("#drawn tbody tr:first-child", "quotes-4", "leak", "302")
	b.search("-quotes-1")
	b.wantText("[role=status]", "5 of 6 processes")
}

func TestAMergedReport(t *testing.T) {
	root, results := t.TempDir(), t.TempDir()
	same := func(text string) string { return text }
	for i := range 70 {
		copyCase(t, "jvm25-deadlock-jstack", filepath.Join(root, "wallet", fmt.Sprint("pod-", i)), same)
	}
	copyCase(t, "go-healthy-sigquit", filepath.Join(root, "quotes", "pod-0"), same)
	taskdump(t, "batch", root, "--out", results)
	b := newTab(t)
	b.open(reportOf(t, "merge", results))
	b.wantText("h1", "71 instances")
	b.wantText(".finding", "wallet (70 instances)", "UTC")
	b.click(`.instances a[href^="#processes"]`)
	b.wantText("[role=status]", "of 71 processes")
	b.visitViews(func(string) { b.wantCount("#drawn .empty", 0) })
}

func TestHostileNamesStayText(t *testing.T) {
	const (
		thread = "</script><!--<script><img src=x onerror=alert(1)>[a](b) **c** \x1b[31m\u202eevil"
		shown  = `</script><!--<script><img src=x onerror=alert(1)>[a](b) **c** \x1b[31m\u202eevil`
	)
	root := t.TempDir()
	for _, folder := range []string{"<img src=x>\u202e", "__proto__"} {
		copyCase(t, "jvm25-deadlock-jstack", filepath.Join(root, folder),
			strings.NewReplacer("transfer-1", thread, "Escrow", "<img>\u202e", "WalletService", "<marquee>").Replace)
	}
	b := newTab(t)
	b.open(reportOf(t, "analyze", root))
	b.wantText(".finding", shown, `<img>\u202e.deposit`)
	inert := func(view string) {
		if n := eval[int](b, `document.querySelectorAll("img, marquee").length`); n > 0 {
			t.Errorf("%s: %d elements came from the dump", view, n)
		}
		if eval[bool](b, `/[\x1b\u202e]/.test(document.documentElement.outerHTML)`) {
			t.Errorf("%s: a control character came from the dump", view)
		}
	}
	b.visitViews(inert)
	b.click("[data-view=tasks]")
	b.search("onerror")
	b.wantText(".members", shown)
	inert("a group")
}

func TestThePageCannotReachOut(t *testing.T) {
	b := openCase(t, "go-panic", "")
	if eval[bool](b, `fetch("data:,x").then(() => true, () => false)`) {
		t.Error("the policy lets the page make a request")
	}
	// The other tests rely on a breach being reported. That may come after the refusal.
	isBreach := func(message string) bool { return strings.Contains(message, "Content Security Policy") }
	if !eventually(func() bool { return slices.ContainsFunc(b.takeErrors(), isBreach) }) {
		t.Error("the browser did not report the policy")
	}
	b.open("about:blank")
	b.takeErrors() // A browser may report it more than once.
}

func TestLightAndDark(t *testing.T) {
	b, page := newTab(t), reportOf(t, "analyze", fixture("go-panic"))
	isDark := func() bool {
		return eval[bool](b, `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`)
	}
	for scheme, dark := range map[string]bool{"light": false, "dark": true} {
		b.must("prefer "+scheme, b.page.prefer(scheme))
		b.open(page)
		if isDark() != dark {
			t.Errorf("the page does not follow a %s system", scheme)
		}
		if b.click("#theme"); isDark() == dark {
			t.Errorf("the button does not switch from %s", scheme)
		}
	}
}
