// Command taskdump reads Go, JVM and Kotlin dumps and says what is stuck, why, and what to do.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"taskdump/report/redact"
	"taskdump/report/render"
)

// An exitStatus ends the program with that status. Whatever there was to say has been said.
type exitStatus int

const (
	exitFinding  exitStatus = 1 // --fail-on is met
	exitBadInput exitStatus = 2 // bad usage, no dump found, or a named file unreadable
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	root := &cobra.Command{
		Use:           "taskdump",
		Short:         "Say what is stuck in a Go, JVM or Kotlin process, why, and what to do",
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRun: prepareHeap,
	}
	root.AddCommand(analyzeCommand(), batchCommand(), tasksCommand(), diffCommand(), captureCommand(), watchCommand(), serveCommand(), uploadCommand(), explainCommand(), mergeCommand(), mcpCommand())
	addBuiltins(root)
	command, err := root.ExecuteContextC(context.Background())
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		message := hidePasswords(err.Error())
		if command == root { // cobra suggests a command on lines of its own.
			message = strings.Join(strings.Fields(message), " ")
		}
		if redacts, _ := command.Flags().GetBool("redact"); redacts {
			message = redact.WithoutHome(message)
		}
		complain(message)
		os.Exit(int(exitBadInput))
	}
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
