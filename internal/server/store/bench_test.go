package store

import (
	"encoding/json"
	"testing"

	st "taskdump/internal/server/servertest"
)

// BenchmarkList reads and encodes a page of 50 out of 100,000 reports, and counts those that match.
func BenchmarkList(b *testing.B) {
	s := open(b, b.TempDir())
	fill(b, s, 100_000)
	for _, c := range []struct {
		name string
		Query
	}{
		{"newest", Query{}},
		{"oldest", Query{Before: 60}},
		{"service", Query{Tags: Tags{Service: "service-7"}}},
		{"part of a tag", Query{TagSearch: "VICE-7"}},
		{"part of every tag", Query{TagSearch: "VICE"}},
		{"day", Query{From: noon, Until: noon.AddDate(0, 0, 1)}},
		{"kind", Query{Kind: "leak"}},
		{"finding", Query{Finding: "rare"}},
		{"incident and kind", Query{Tags: Tags{Incident: "incident-3"}, Kind: "leak"}},
		{"service and kind that never meet", Query{Tags: Tags{Service: "service-0"}, Kind: "crash"}},
		{"finding and kind that never meet", Query{Finding: "common", Kind: "crash"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for c.Limit = 50; b.Loop(); {
				st.Must(json.Marshal(st.Must(s.List(b.Context(), c.Query))))
			}
		})
		b.Run(c.name+", counted", func(b *testing.B) {
			for b.Loop() {
				st.Must(s.Count(b.Context(), c.Query))
			}
		})
	}
}

// BenchmarkChanges makes a history out of 100,000 reports, which is the newest 2,000 of each of 20 services.
func BenchmarkChanges(b *testing.B) {
	s := open(b, b.TempDir())
	fill(b, s, 100_000)
	for name, service := range map[string]string{"one service": "service-7", "all": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				st.Must(s.Changes(b.Context(), service))
			}
		})
	}
}
