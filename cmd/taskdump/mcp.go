package main

import (
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"taskdump/internal/mcp"
)

func mcpCommand() *cobra.Command {
	var analysis analysisFlags
	command := &cobra.Command{
		Use:   "mcp DIR...",
		Short: "Serve the dumps in some folders to an assistant",
		Long: `Mcp serves analyze, tasks, diff, explain and list_files over the Model Context Protocol, on standard
input and output. The assistant's program starts it.

It reads only under the folders that it is given: it follows no link out of them, and takes no URL or pid.
It writes nothing. Replies come a page at a time, and are bounded whatever a dump holds.

Exit status: 0 the assistant closed the connection; 2 bad usage, or input that is not the protocol.`,
		Example: `  taskdump mcp /var/dumps
  taskdump mcp /var/dumps ~/incidents --redact --app com.example.`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(command *cobra.Command, dirs []string) error {
			options, err := analysis.options()
			if err != nil {
				return err
			}
			folders, err := mcp.OpenFolders(dirs)
			if err != nil {
				return fmt.Errorf("%w; see taskdump mcp --help", err)
			}
			defer folders.Close()
			server := mcp.NewServer(mcp.Config{Version: version(), Folders: folders, Options: options, Explain: explanation})
			return server.Run(command.Context(), &sdk.StdioTransport{})
		},
	}
	analysis.register(command)
	return command
}
