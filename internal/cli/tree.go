package cli

import "github.com/spf13/cobra"

// Tree returns every command, for making man pages and completions.
func Tree() *cobra.Command { return newRoot() }
