package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	options []string
}

// register adds the flag, and its words to the shell's completion.
func (c *choice) register(command *cobra.Command, name, usage string) {
	command.Flags().Var(c, name, usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.options, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.options, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.options, ", "))
	}
	c.value = value
	return nil
}

// A byteSize is a flag such as 500MB or 2GiB.
type byteSize int64

func (s *byteSize) String() string { return humanize.IBytes(uint64(*s)) }

func (s *byteSize) Type() string { return "SIZE" }

func (s *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64 {
		return errors.New("give a size such as 500MB or 2GiB")
	}
	*s = byteSize(size)
	return nil
}

// An age is a flag for a duration that may be in days.
type age time.Duration

func (a *age) String() string { return time.Duration(*a).String() }

func (a *age) Type() string { return "duration" }

func (a *age) Set(text string) error {
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 32); err == nil {
			text = fmt.Sprint(days*24, "h")
		}
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return errors.New("give an age such as 90d or 12h")
	}
	*a = age(duration)
	return nil
}
