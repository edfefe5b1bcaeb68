package store

import (
	"slices"
	"testing"
	"time"

	st "taskdump/internal/server/servertest"
)

func TestListByPartOfATagAndByTime(t *testing.T) {
	s := open(t, t.TempDir())
	day := func(n int) time.Time { return noon.AddDate(0, 0, n) }
	checkout := add(t, s, made(Tags{Service: "Checkout-EU", Incident: "INC-41"}, "leak/x"), day(0))
	greek := add(t, s, made(Tags{Service: "ΠΛΗΡΩΜΈΣ", Incident: "inc-42"}), day(1))
	odd := add(t, s, made(Tags{Service: "a*[b]^?%_"}, "leak/x"), day(2))
	for _, c := range []struct {
		Query
		want []string
	}{
		{Query{}, []string{odd, greek, checkout}},
		{Query{TagSearch: "KOUT"}, []string{checkout}},
		{Query{TagSearch: "Inc-4"}, []string{greek, checkout}},
		{Query{TagSearch: "inc eu"}, []string{checkout}},
		{Query{TagSearch: "ρωμές"}, []string{greek}},
		{Query{TagSearch: "*"}, []string{odd}},
		{Query{TagSearch: "[B]^?%_"}, []string{odd}},
		{Query{TagSearch: "c?e"}, nil},
		{Query{TagSearch: "inc", Kind: "leak"}, []string{checkout}},
		{Query{Tags: Tags{Service: "Checkout"}}, nil},
		{Query{From: day(1)}, []string{odd, greek}},
		{Query{Until: day(1)}, []string{checkout}},
		{Query{From: day(1), Until: day(2)}, []string{greek}},
		{Query{From: day(1), Finding: "x"}, []string{odd}},
	} {
		if got, count := ids(t, s, c.Query), st.Must(s.Count(t.Context(), c.Query)); !slices.Equal(got, c.want) || count != len(c.want) {
			t.Errorf("%+v lists %q and counts %d, want %q", c.Query, got, count, c.want)
		}
	}
}
