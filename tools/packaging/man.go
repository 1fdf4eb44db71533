package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

func writeManPages(cmd *cobra.Command, folder string) error {
	cmd.DisableAutoGenTag = true
	if cmd.Long != "" {
		// Help is plain text laid out in columns, which cobra would read as Markdown.
		cmd.Long = "~~~~\n" + cmd.Long + "\n~~~~"
	}
	var page bytes.Buffer
	packed := gzip.NewWriter(&page)
	header := &doc.GenManHeader{Section: "1", Source: "airlock", Manual: "airlock manual"}
	if err := errors.Join(doc.GenMan(cmd, header, packed), packed.Close()); err != nil {
		return err
	}
	err := writePublic(filepath.Join(folder, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1.gz"), page.Bytes())
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			err = errors.Join(err, writeManPages(sub, folder))
		}
	}
	return err
}
