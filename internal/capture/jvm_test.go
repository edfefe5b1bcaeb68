package capture

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestDumpToFileIsTakenOnlyFromSafeReleases(t *testing.T) {
	for version, want := range map[string]bool{
		"21+35-2513": true, "21.0.10+7-LTS": true, "24.0.2-internal-adhoc": true, "26+35-2893": true, "26.0.1+8": true, "27-ea+5": true,
		"25+36-LTS": false, "25.0.3+9-LTS": false, "26-ea+20": false, "unknown": false,
	} {
		jstack := "2027-01-04 15:41:06\nFull thread dump Java HotSpot(TM) 64-Bit Server VM (" + version + " mixed mode, sharing):\n"
		if got := dumpToFileIsSafe([]byte(jstack)); got != want {
			t.Errorf("%s: got %t", version, got)
		}
	}
}

func TestHeadroomOfEachCollector(t *testing.T) {
	const flags = "-XX:MaxHeapSize=268435456 -XX:MaxMetaspaceSize=268435456 -XX:MaxNewSize=89456640"
	for _, c := range []struct{ usage, roomy, full string }{
		{" garbage-first heap   total 262144K, used N [0x0, 0x1)", "200000K", "250000K"},
		{"garbage-first heap   total reserved 262144K, committed 262144K, used N [0x0, 0x1)", "200000K", "250000K"},
		{" def new generation   total 78656K, used 78000K [0x0)\n tenured generation   total 174784K, used N [0x0)", "150000K", "170000K"},
		{"DefNew     total 78656K, used 0K [0x0)\nTenured    total 174784K, used N [0x0)", "150000K", "170000K"},
		{" PSYoungGen      total 76288K, used 0K [0x0)\n ParOldGen       total 175104K, used N [0x0)", "150000K", "170000K"},
		{" ZHeap           used N, capacity 256M, max capacity 256M", "200M", "250M"},
		{"Shenandoah Heap\n 256M max, 256M soft max, 256M committed, N used", "7680K", "250M"},
		{" Metaspace       used 3608K, committed N, reserved 1114112K", "3776K", "250000K"},
	} {
		usage := func(used string) []byte { return []byte(strings.Replace(c.usage, " N", " "+used, 1)) }
		if roomy, full := checkUsage([]byte(flags), usage(c.roomy)), checkUsage([]byte(flags), usage(c.full)); roomy != nil || full == nil {
			t.Errorf("%s: got %v and %v", c.usage, roomy, full)
		}
	}
}

func TestOnlyALauncherIsListedWithAMainClass(t *testing.T) {
	for pid, want := range map[int]bool{41: true, 42: false, 43: false, 44: false, 4: false} {
		if got := listsMainClass([]byte("41 shop.Main 4\n42 Unknown\n43 \n44 -- process information unavailable\n"), pid); got != want {
			t.Errorf("%d: got %t", pid, got)
		}
	}
}

func TestAgentsDumpLeavesMonitorsUnchecked(t *testing.T) {
	const dump = `{"threadDump": {"runtimeVersion": "25.0.3+9", "threadContainers": [{"container": "<root>", "threads": [
		{"tid": "22", "name": "", "state": "BLOCKED", "virtual": true, "stack": ["shop.Cart.add(Cart.java:3)"]}]}]}}`
	m := newMoment(t.TempDir(), time.Now())
	check(t, m.save(threadsFile, strings.NewReader(dump)))
	if gaps := fmt.Sprint(analyze(t, m.folder).Processes[0].NotChecked); !strings.Contains(gaps, "which monitors") || strings.Contains(gaps, dumpToFile) {
		t.Errorf("not checked: %s", gaps)
	}
}
