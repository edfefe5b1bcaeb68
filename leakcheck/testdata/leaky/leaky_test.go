package leaky

import (
	"testing"

	"taskdump/leakcheck"
)

func TestMain(m *testing.M) { leakcheck.Main(m) }

func TestTidy(*testing.T) { go func() {}() }

func TestLeaky(*testing.T) { go func() { make(chan int) <- 1 }() }

func TestFailing(t *testing.T) { t.Fail() }
