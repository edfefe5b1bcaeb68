package gate_test

import (
	"strings"
	"testing"

	"taskdump/report"
	"taskdump/report/gate"
)

func TestWhichFindingsFail(t *testing.T) {
	findings := []report.Finding{
		{ID: "pin", Severity: report.Info, Kind: "pinning", Rule: "pinned-time"},
		{ID: "leak", Severity: report.Warning, Kind: "leak", Rule: "pile-up"},
		{ID: "cycle", Severity: report.Critical, Kind: "deadlock", Rule: "lock-cycle"},
		{ID: "muted", Severity: report.Critical, Kind: "pinning", Rule: "pinned-time", Muted: "why"},
		{ID: "known", Severity: report.Critical, Kind: "pinning", Rule: "pinned-time", Known: true},
		{ID: "fixed", Severity: report.Critical, Kind: "pinning", Rule: "pinned-time", Fixed: true},
	}
	for list, want := range map[string]string{
		"info": "pin leak cycle", "warning": "leak cycle", "critical": "cycle", "critical,warning": "leak cycle",
		"pinning": "pin", "pinned-time": "pin", "pinned-carriers": "", "critical, pinning": "pin cycle", "damaged-input": "",
	} {
		g, err := gate.Parse(list)
		if err != nil {
			t.Fatal(err)
		}
		var failed []string
		for i := range findings {
			if g.Fails(&findings[i]) {
				failed = append(failed, findings[i].ID)
			}
		}
		if got := strings.Join(failed, " "); got != want {
			t.Errorf("%s fails %q, want %q", list, got, want)
		}
	}
}

func TestAWordThatCouldNeverMatchIsRefused(t *testing.T) {
	for _, list := range []string{"", "pining", "warning,", "latent", "Warning", "warning pinning"} {
		if _, err := gate.Parse(list); err == nil || !strings.Contains(err.Error(), "kind (blocking, contention,") {
			t.Errorf("%q: %v", list, err)
		}
	}
}
