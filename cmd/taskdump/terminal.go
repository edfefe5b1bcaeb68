package main

import (
	"os"
	"strconv"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// widestText keeps sentences readable on a very wide terminal.
const widestText = 140

// terminalWidth returns COLUMNS, else the width of standard output, else zero.
func terminalWidth() int {
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		return columns
	}
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return 0
	}
	return min(width, widestText)
}

// wantsColour is true on a terminal, unless NO_COLOR is set or TERM is dumb.
func wantsColour() bool { return !color.NoColor }
