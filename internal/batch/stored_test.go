package batch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/batch"
	. "taskdump/internal/batch/batchtest"
	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/baseline"
)

// The samples must never be made anew: they stand for what users have stored.
func TestEachVersionStillMerges(t *testing.T) {
	for sample, inputs := range map[string]report.InputCounts{"testdata/version1": {OK: 18, Failed: 1}, "testdata/version2": {OK: 13, Partial: 1}} {
		r := job{T: t, out: sample}.merge()
		var got string
		for _, f := range r.Findings {
			got += fmt.Sprintln(f.Severity, f.Rule, f.Tasks, f.InstanceCount, f.Services[0].Name, day(f.FirstSeen), len(f.Stack), f.Site.Line, f.Why[0])
		}
		want, err := os.ReadFile(sample + ".txt")
		Must(t, err)
		equal(t, "findings", got, string(want))
		equal(t, "inputs", r.Fleet.Inputs, inputs)
	}
}

func TestStoredFaultsHaveTheIDsOfNewOnes(t *testing.T) {
	fresh := reportOn(t, Fleet(t, 6), "")
	for _, sample := range []string{"version1", "version1-redacted", "version2"} {
		baseline.ApplyToFleet(fresh, job{T: t, out: "testdata/" + sample}.merge())
		for _, f := range fresh.Findings {
			equal(t, sample+" has "+f.Title, f.Known, true)
		}
	}
}

// A storedPlan is what these tests need of run.json.
type storedPlan struct {
	Root   string
	Shares []string
}

func planIn(t *testing.T, folder string) (p storedPlan) {
	text, err := os.ReadFile(filepath.Join(folder, "run.json"))
	Must(t, err)
	Must(t, json.Unmarshal(text, &p))
	return p
}

// A movedRoot passes for the folder that a sample was made of.
type movedRoot struct {
	bucket.Store
	name string
}

func (m movedRoot) String() string { return m.name }

// rerun runs both shards of the version 1 sample again, on a larger fleet.
func rerun(t *testing.T) job {
	j := newJob(t, Fleet(t, 36))
	Must(t, os.CopyFS(j.out, os.DirFS("testdata/version1")))
	for index := range 2 {
		done, err := batch.Run(t.Context(), movedRoot{store(t, j.root), planIn(t, j.out).Root}, store(t, j.out), shard(index, 2))
		Must(t, err)
		equal(t, "files reused", done.Reused, 0)
	}
	return j
}

func TestResumingVersion1GivesTheReportOfAFreshRun(t *testing.T) {
	j := rerun(t)
	fresh := job{t, j.root, t.TempDir()}
	fresh.run(batch.Options{})
	equal(t, "report", j.json(), fresh.json())
}

func TestOldAndNewShardsTellOneHistory(t *testing.T) {
	j := rerun(t)
	for index := range 2 {
		name := fmt.Sprintf("shard-%04d-of-0002.jsonl.zst", index)
		old, err := os.ReadFile("testdata/version1/" + name)
		Must(t, err)
		if old = unpacked(t, old); !bytes.Contains(old, []byte(`"rule":"abandoned"`)) {
			continue
		}
		packer, err := zstd.NewWriter(nil)
		Must(t, err)
		// A share has the times of the files in it, which a test cannot bring back.
		old = bytes.Replace(old, []byte(planIn(t, "testdata/version1").Shares[index]), []byte(planIn(t, j.out).Shares[index]), 1)
		Files{name: packer.EncodeAll(old, nil)}.Write(t, j.out)
	}
	r := j.merge()
	contains(t, j.json(), "cart/") // Only the old shard has that service.
	leaks := slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return f.Services[0].Name != "quotes" })
	if len(leaks) != 1 || leaks[0].InstanceCount < 2 || !slices.ContainsFunc(leaks[0].Instances, func(i report.Instance) bool { return i.Process == "quotes/quotes-3" }) {
		t.Errorf("the leak is %d findings: %+v", len(leaks), leaks)
	}
}

// Its stand-ins are hashes, and its files have no mark of redaction but the plan's.
func TestRedactedVersion1StillMergesUntilItIsRedone(t *testing.T) {
	j := job{t, "", t.TempDir()}
	Must(t, os.CopyFS(j.out, os.DirFS("testdata/version1-redacted")))
	contains(t, j.json(), `"redacted": true`, "name-794719", "wallet/wallet-1")
	equal(t, "inputs", j.merge().Fleet.Inputs, report.InputCounts{OK: 5})

	j.root = Fleet(t, 2).Write(t, t.TempDir())
	Must(t, os.Remove(filepath.Join(j.out, "run.json"))) // It names another root.
	redacting := shard(0, 2)
	redacting.Analysis.Redact = true
	j.run(redacting)
	_, err := os.Stat(filepath.Join(j.out, wholeResult))
	equal(t, "the hashes are deleted", os.IsNotExist(err), true)
}

func TestANewerFormatIsRefused(t *testing.T) {
	j := newJob(t, Fleet(t, 1))
	Files{"run.json": []byte(`{"format": 3, "shares": {}}`)}.Write(t, j.out)
	j.refusesMerge("format 3, from a newer taskdump")
	_, err := batch.Run(t.Context(), store(t, j.root), store(t, j.out), batch.Options{})
	contains(t, fmt.Sprint(err), "from a newer taskdump")
}
