package rules

import (
	"slices"
	"testing"
)

func TestJoinGapsNamesEachSubjectOnceForEachCommand(t *testing.T) {
	got := JoinGaps([]Gap{
		{What: "pins; ages (no ids; slow)", Command: "capture"},
		{What: "pins", Command: "capture --agent"},
		{What: "threads; pins; owners (no locks; slow)", Command: "capture", Unseen: "threads"},
		{What: "ages (no ids; slow)", Command: "capture"},
	})
	want := []Gap{
		{What: "pins; ages (no ids; slow); threads; owners (no locks; slow)", Command: "capture", Unseen: "threads"},
		{What: "pins", Command: "capture --agent"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
