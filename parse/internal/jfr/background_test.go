package jfr

import "testing"

func TestAPanicInDecodingReachesTheReader(t *testing.T) {
	started := make(chan struct{})
	wait := inBackground(func() *summary {
		close(started)
		panic("a bug")
	})
	<-started
	defer func() {
		if bug := recover(); bug != "a bug" {
			t.Errorf("recovered %v", bug)
		}
	}()
	wait()
}
