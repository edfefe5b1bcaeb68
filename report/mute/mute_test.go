package mute_test

import (
	"slices"
	"strings"
	"testing"

	"taskdump/report"
	"taskdump/report/mute"
)

func TestAMuteMatchesByEveryFieldThatItSets(t *testing.T) {
	list, err := mute.Parse([]byte(`mutes:
  - id: 0123e456 # YAML would take it for a number.
    reason: >
      by its
      id
  - {site: "shop/db.(*Pool).Get", reason: by its function}
  - {site: shop.legacy.*, rule: pinned-time, reason: by its package}
  - {id: 0123e456, reason: a second reason}
  - {id: 00000002, rule: pile-up, reason: another rule}
  - {id: 00000006, reason: it is fixed}
`))
	if err != nil {
		t.Fatal(err)
	}
	at := func(function string) report.Frame { return report.Frame{Function: function} }
	r := &report.Report{Findings: []report.Finding{
		{ID: "0123e456"},
		{ID: "00000001", Site: at("shop/db.(*Pool).Get")},
		{ID: "00000002", Site: at("shop/db.(*Pool).GetAll"), Rule: "stuck-call", Muted: "in a saved report"},
		{ID: "00000003", Site: at("shop.legacy.Cart.add"), Rule: "pinned-time"},
		{ID: "00000004", Site: at("shop.legacy.Cart.add"), Rule: "lock-cycle"},
		{ID: "00000005", Site: at("shop.legacyfree.Cart.add"), Rule: "pinned-time"},
		{ID: "00000006", Fixed: true},
	}}
	list.Apply(r)
	for i, want := range []string{"by its id", "by its function", "", "by its package", "", "", ""} {
		if f := r.Findings[i]; f.Muted != want {
			t.Errorf("%s is muted for %q, want %q", f.ID, f.Muted, want)
		}
	}
	want := []report.UnusedMute{{Line: 9, Match: "id 00000002, rule pile-up", Reason: "another rule"}, {Line: 10, Match: "id 00000006", Reason: "it is fixed"}}
	if !slices.Equal(r.UnusedMutes, want) {
		t.Errorf("the unused mutes are %+v", r.UnusedMutes)
	}
}

func TestAFileThatCouldMuteMoreOrLessThanItSeemsIsRefused(t *testing.T) {
	for document, want := range map[string]string{
		"mutes:\n- id: 9f2c41d0":                               "line 2: a mute needs a reason",
		"mutes:\n- {id: 9f2c41d0, reason: ' '}":                "needs a reason",
		"mutes:\n- {rule: pinned-time, reason: x}":             "needs the id of a finding, or the function",
		"mutes:\n- {site: '*', reason: x}":                     "needs the id",
		"mutes:\n-":                                            "needs the id",
		"mutes:\n- {id: 9f2c, reason: x}":                      `"9f2c" is no id`,
		"mutes:\n- {site: a.b, rule: pinning, reason: x}":      `no rule is named "pinning"`,
		"mutes:\n- {site: a.b, rules: pinned-time, reason: x}": `"rules" is no field`,
		"mutes:\n- {id: 9f2c41d0, id: 9f2c41d1, reason: x}":    "each given once",
		"mutes:\n- 9f2c41d0":                                   "an id or a site, and a reason",
		"- {id: 9f2c41d0, reason: x}":                          `the one key "mutes"`,
		"mute: []":                                             `the one key "mutes"`,
		"mutes: []\n---\nmutes: []":                            "one YAML document",
		"mutes: [":                                             "line 1",
	} {
		if _, err := mute.Parse([]byte(document)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", document, err, want)
		}
	}
}

func TestTheLastMuteCanBeTakenOut(t *testing.T) {
	for _, document := range []string{"", "# None.\n", "mutes:\n", "mutes: []\n"} {
		if _, err := mute.Parse([]byte(document)); err != nil {
			t.Errorf("%q: %v", document, err)
		}
	}
}
