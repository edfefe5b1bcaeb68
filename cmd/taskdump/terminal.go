package main

import (
	"os"
	"strconv"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// widestText keeps sentences readable on a very wide terminal.
const widestText = 140

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// askedWidth returns COLUMNS, or zero.
func askedWidth() int {
	columns, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	return max(columns, 0)
}

// terminalWidth returns the width to fill, or zero if file is no terminal.
func terminalWidth(file *os.File) int {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return min(width, widestText)
}

// wantsColour is true on a terminal, unless NO_COLOR is set or TERM is dumb.
func wantsColour() bool { return !color.NoColor }
