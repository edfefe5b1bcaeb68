package watch

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"taskdump/parse"
	"taskdump/report"
)

func simulate(t *testing.T, instances int, test func(*testing.T, *rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, instances)) })
}

const stallSite = "shop/stock.(*Store).Refresh"

func TestAStallIsOneIncidentThroughRestartsOfBothSides(t *testing.T) {
	simulate(t, 2, func(t *testing.T, r *rig) {
		r.start()
		time.Sleep(5 * time.Minute)
		began := time.Now()
		r.processes[0].become(stalled)
		time.Sleep(time.Minute)
		folder, f, diagnosed := r.onlyIncident()
		if !f.isFiring() || !f.Confirmed || f.Site.Function != stallSite || diagnosed.Findings[0].ID != f.ID {
			t.Fatalf("got %+v", f)
		}
		before, err := filepath.Glob(filepath.Join(folder, otherDumpsFolder, "*"))
		if check(t, err); len(before) == 0 || filepath.Base(before[0]) >= (&snapshot{time: began}).stamp() {
			t.Errorf("no dump from before the stall: %q", before)
		}
		incident, err := parse.Paths(t.Context(), []string{filepath.Join(folder, dumpsFolder)}, nil)
		if check(t, err); report.Analyze(incident, report.Options{}).Findings[0].Title != f.Title {
			t.Error("the incident's dumps do not give its report")
		}

		r.stop()
		r.start()
		r.processes[1].become(stalled)
		time.Sleep(10 * time.Minute)
		if _, f, _ = r.onlyIncident(); !f.isFiring() || len(f.Targets) != 2 {
			t.Fatalf("got %+v", f)
		}
		for _, next := range []func(time.Duration) []crowd{stalled, stalled, healthy} {
			for _, p := range r.processes {
				p.kill()
			}
			time.Sleep(40 * time.Second)
			for _, p := range r.processes {
				p.become(next)
			}
			time.Sleep(2 * time.Minute)
			r.wantMetric(`faults{service="shop",kind="contention",severity="` + f.Severity.String() + `"} 1`)
		}
		time.Sleep(5 * time.Minute)
		if _, f, _ = r.onlyIncident(); f.isFiring() || f.Episodes != 1 {
			t.Fatalf("got %+v", f)
		}
	})
}

func TestAFaultThatComesBackIsNewOnlyAfterHoursOrInAnotherRelease(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		episode := func() {
			r.start()
			r.processes[0].become(stalled)
			time.Sleep(2 * time.Minute)
			r.processes[0].become(healthy)
			time.Sleep(10 * time.Minute)
			r.stop()
		}
		for _, r.processes[0].release = range []string{"v1.0.0", "v1.0.0", ""} {
			episode()
		}
		if _, f, _ := r.onlyIncident(); f.isFiring() || f.Episodes != 3 {
			t.Fatalf("got %+v", f)
		}
		r.processes[0].release = "v1.1.0"
		episode()
		r.config.Release = "v2"
		episode()
		time.Sleep(recurrence)
		episode()
		var releases []string
		for _, folder := range r.folders(incidentsFolder) {
			stored, err := readRecord(folder)
			check(t, err)
			releases = append(releases, stored.Release)
		}
		if got := strings.Join(releases, " "); got != "v1.0.0 v1.1.0 v2 v2" {
			t.Errorf("the incidents are of %s", got)
		}
	})
}

func TestAProcessThatIsKilledBeforeItsCaptureStillGivesAnIncident(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		p := r.start().processes[0]
		time.Sleep(2 * time.Minute)
		p.become(stalled)
		p.change(func() { p.dies = true })
		time.Sleep(time.Minute)
		if _, f, _ := r.onlyIncident(); f.Confirmed || !f.isFiring() {
			t.Fatalf("got %+v", f)
		}
		p.become(stalled)
		time.Sleep(time.Minute)
		if _, f, _ := r.onlyIncident(); !f.Confirmed || f.Site.Function != stallSite {
			t.Fatalf("got %+v", f)
		}
	})
}

func TestAWatcherThatStopsDuringACaptureJudgesWhatCame(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		p := r.processes[0]
		p.become(stalled)
		r.start()
		time.Sleep(time.Second)
		p.change(func() { p.err = errors.New("interrupted") })
		if r.stop(); len(r.folders(incidentsFolder)) != 1 { // Its one snapshot was enough.
			t.Fatalf("incidents: %q", r.folders(incidentsFolder))
		}
	})
}

func TestAWarningInTheLastSampleOfAKilledWatcherIsNotLostWithItsTarget(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		p := r.start().processes[0]
		synctest.Wait()
		key := r.following()[0].key
		r.stop()
		time.Sleep(time.Minute)
		p.become(stalled)
		last, err := p.Sample(t.Context())
		check(t, err)
		openHistory(r.disk, r.disk.path(historyFolder, key, "samples")).add(newSnapshot(last), MinDisk, 0)
		p.kill()
		r.start()
		time.Sleep(time.Minute)
		if _, f, _ := r.onlyIncident(); f.Confirmed || f.Site.Function != stallSite {
			t.Errorf("got %+v", f)
		}
	})
}

func TestSlowLeaksAreFound(t *testing.T) {
	for _, c := range []struct{ period, every, within time.Duration }{
		{10 * time.Second, DefaultEvery, 30 * time.Minute},
		{time.Hour, 5 * time.Minute, 24 * time.Hour},
	} {
		t.Run(c.period.String(), func(t *testing.T) {
			simulate(t, 1, func(t *testing.T, r *rig) {
				r.config.Every = c.every
				r.start().processes[0].become(leaking(c.period))
				began := time.Now()
				for len(r.folders(incidentsFolder)) == 0 && time.Since(began) < c.within {
					time.Sleep(c.within / 30)
					r.stop() // The history is all on the disk.
					r.start()
				}
				t.Log("found within", time.Since(began))
				time.Sleep(c.within / 2)
				_, f, diagnosed := r.onlyIncident()
				if f.Kind != "leak" || f.Site.Function != "shop/lease.renew" || !f.isFiring() || f.Episodes != 1 {
					t.Fatalf("got %+v", f)
				}
				if rate := diagnosed.Findings[0].Growth.PerMinute * c.period.Minutes(); rate < 0.8 || rate > 1.2 {
					t.Errorf("the rate is %.2f of the true one", rate)
				}
			})
		})
	}
}

func TestALeakHidesNoStall(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		r.start().processes[0].become(func(age time.Duration) []crowd {
			if age < 40*time.Minute {
				return leaking(10 * time.Second)(age)
			}
			return append(leaking(10*time.Second)(40*time.Minute), stalled(0)...)
		})
		time.Sleep(39 * time.Minute)
		r.onlyIncident()
		time.Sleep(3 * time.Minute)
		if folders := r.folders(incidentsFolder); len(folders) != 2 || !strings.Contains(folders[1], "contention") {
			t.Errorf("incidents: %q", folders)
		}
	})
}

func TestRisingLoadIsSuspectedAndDropped(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		r.start().processes[0].become(func(age time.Duration) []crowd {
			return []crowd{{"select", requestFrames, 1000 * int(age.Seconds()+1), 10 + int(age/(10*time.Second))}}
		})
		time.Sleep(time.Hour)
		r.meter.mutex.Lock()
		defer r.meter.mutex.Unlock()
		if suspected := r.meter.captures[captureSort{"shop", byDiagnosis}]; suspected == 0 || suspected > 10 {
			t.Errorf("%d captures on suspicion", suspected)
		}
		if left := append(r.folders(incidentsFolder), r.folders(keptFolder)...); len(left) > 0 {
			t.Errorf("a healthy process left %q", left)
		}
	})
}

func TestTheLastSamplesOfAProcessThatEndsOrFallsSilentAreKeptOnce(t *testing.T) {
	simulate(t, 2, func(t *testing.T, r *rig) {
		r.start()
		time.Sleep(2 * time.Minute)
		ended, silent := r.processes[0], r.processes[1]
		ended.kill()
		silent.change(func() { silent.err = errors.New("no whole answer") })
		before := silent.samples.Load()
		time.Sleep(time.Hour)
		kept := strings.Join(r.folders(keptFolder), " ")
		if len(r.folders(keptFolder)) != 2 || !strings.Contains(kept, "-ended") || !strings.Contains(kept, "-no-answer") || len(r.folders(incidentsFolder)) > 0 {
			t.Errorf("kept %s, and incidents %q", kept, r.folders(incidentsFolder))
		}
		if asked := silent.samples.Load() - before; asked > 12 {
			t.Errorf("a process that does not answer was asked %d times in an hour", asked)
		}
		r.wantMetric(`target_up{service="shop",target="127.0.0.2:6060"} 0`)
	})
}

func TestAFaultOfATargetThatDoesNotAnswerIsNotResolved(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		p := r.start().processes[0]
		p.become(stalled)
		time.Sleep(time.Minute)
		p.change(func() { p.err = errors.New("no whole answer") })
		time.Sleep(time.Hour)
		if _, f, _ := r.onlyIncident(); !f.isFiring() {
			t.Errorf("got %+v", f)
		}
	})
}

func TestASlowTargetIsAskedLessOften(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		p := r.processes[0]
		p.slowness = time.Second
		r.start()
		time.Sleep(time.Hour)
		if share := float64(p.samples.Load()) / 3600; share > 0.01 || share < 0.005 {
			t.Errorf("samples took %.2f%% of the time", 100*share)
		}
		p.change(func() { p.slowness = 0 })
		time.Sleep(5 * time.Minute)
		r.wantMetric(`sample_interval_seconds{service="shop",target="127.0.0.1:6060"} 15`)
	})
}

func TestAFullDiskLosesNoIncident(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		r.diskFull.Store(true)
		r.start()
		time.Sleep(5 * time.Minute)
		r.processes[0].become(stalled)
		time.Sleep(2 * time.Minute)
		r.processes[0].kill()
		time.Sleep(time.Minute)
		r.wantMetric("unsaved_incidents 1")
		r.wantMetric("disk_failing 1")
		if alerts := (&alerter{Watcher: r.Watcher}).alerts(false); len(alerts) != 1 || !alerts[0].firing {
			t.Errorf("alerts: %v", alerts)
		}
		r.diskFull.Store(false)
		time.Sleep(time.Minute)
		folder, _, _ := r.onlyIncident()
		if dumps, err := os.ReadDir(filepath.Join(folder, dumpsFolder)); len(dumps) != 3 {
			t.Errorf("dumps: %v, %v", dumps, err)
		}
		r.wantMetric("disk_failing 0")
	})
}

func TestDiskUseStaysWithinItsLimit(t *testing.T) {
	simulate(t, 1, func(t *testing.T, r *rig) {
		r.config.MaxDisk = 1 << 20
		for round := range 8 {
			r.config.Release = strings.Repeat("v", round+1)
			r.start().processes[0].become(stalled)
			time.Sleep(2 * time.Minute)
			r.processes[0].kill()
			time.Sleep(6 * time.Minute)
			r.wantMetric("unsaved_incidents 0")
			if r.stop(); sizeOf(r.config.Dir) > r.config.MaxDisk {
				t.Fatalf("%d bytes", sizeOf(r.config.Dir))
			}
		}
		folders := r.folders(incidentsFolder)
		newest, err := readRecord(folders[len(folders)-1])
		if check(t, err); len(folders) == 8 || newest.Release != r.config.Release {
			t.Errorf("the oldest should have made room: %q", folders)
		}
	})
}

// week returns the live heap after its first and its last day.
func week(r *rig) (first, last uint64) {
	live := func() uint64 {
		var stats runtime.MemStats
		synctest.Wait()
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	r.start().processes[0].become(func(age time.Duration) []crowd {
		hour := int(age.Hours()) % 24
		return []crowd{{"select", requestFrames, 100 * int(age.Seconds()+1), 5 + 4*min(hour, 24-hour)}}
	})
	time.Sleep(24 * time.Hour)
	first = live()
	time.Sleep(6 * 24 * time.Hour)
	last = live()
	if r.stop(); len(r.folders(incidentsFolder)) > 0 {
		r.Errorf("a healthy week left %q", r.folders(incidentsFolder))
	}
	return first, last
}

func TestMemoryAndHistoryAreFlatOverAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.config.Every = *weekPace
		first, last := week(r)
		samples := r.folders(historyFolder + "/*/samples")
		t.Logf("live heap %d bytes after a day and %d after a week; %d samples taken, %d kept", first, last, r.processes[0].samples.Load(), len(samples))
		if last > first+200<<10 {
			t.Error("the heap grew")
		}
		if oldest := filepath.Base(samples[0]); len(samples) > mostPoints*(len(steps)+1) || oldest > (&snapshot{time: time.Now().Add(-6 * 24 * time.Hour)}).stamp() {
			t.Errorf("the oldest sample is of %s", oldest)
		}
	})
}

var weekPace = flag.Duration("week-pace", 20*time.Minute, "the time between the samples of the simulated week")
