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
