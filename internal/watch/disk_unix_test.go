//go:build unix

package watch

import (
	"strings"
	"testing"
)

func TestTwoWatchersDoNotShareAFolder(t *testing.T) {
	r := newRig(t, 0).start()
	if _, err := open(r.config); err == nil || !strings.Contains(err.Error(), "another taskdump watch") {
		t.Errorf("got %v", err)
	}
}
