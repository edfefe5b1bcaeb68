package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"taskdump/report/render"
)

const eraseLine = "\r\x1b[K"

// A console is standard error, whose last line may be one of progress.
type console struct {
	sync.Mutex
	out   io.Writer
	drawn bool
}

var stderr = &console{out: os.Stderr}

// show replaces the line of progress, if there is one. Text that ends in a newline stays.
func (c *console) show(text string) {
	c.Lock()
	defer c.Unlock()
	erase := ""
	if c.drawn {
		erase = eraseLine
	}
	c.drawn = text != "" && text[len(text)-1] != '\n'
	_, _ = io.WriteString(c.out, erase+text) // There is nowhere left to complain.
}

// complain writes one line to standard error. File names can hold anything, so it is made plain.
func complain(message string) {
	stderr.show("taskdump: " + render.Plain(hidePasswords(message)) + "\n")
}

// complainOfMany writes the first few messages, and counts the others with the format rest.
func complainOfMany(messages []string, rest string) {
	const most = 10
	for _, message := range messages[:min(len(messages), most)] {
		complain(message)
	}
	if len(messages) > most {
		complain(fmt.Sprintf(rest, len(messages)-most))
	}
}
