package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// openEditor hands the terminal and the focused field to the person's editor.
func (f *form) openEditor() {
	command, finish, err := editing(f.app.ctx, string(f.fields[f.focus].text))
	if err != nil {
		f.app.fail(err)
		return
	}
	target := f.fields[f.focus]
	f.app.send(tea.ExecProcess(command, func(err error) tea.Msg {
		text, err := finish(err)
		return outcome(func() {
			if err != nil {
				f.app.fail(err)
				return
			}
			f.change(func() {
				target.set("")
				target.insert(text)
			})
		})
	}))
}

// editing returns the command that edits text. finish takes its error, and returns the new text.
func editing(ctx context.Context, text string) (_ *exec.Cmd, finish func(error) (string, error), _ error) {
	// The folder is private, and takes the editor's backups with it.
	folder, err := os.MkdirTemp("", "airlock-edit-")
	path := filepath.Join(folder, "comment.md")
	if err == nil {
		if err = os.WriteFile(path, []byte(text), 0o600); err != nil {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the text cannot be handed to an editor: %w\nhint: make room in the folder for temporary files", err)
	}
	return editorFor(ctx, path), func(err error) (string, error) {
		defer func() { _ = os.RemoveAll(folder) }() // A leftover must not cost the text.
		var edited []byte
		if err == nil {
			edited, err = os.ReadFile(path)
		}
		if err != nil {
			return "", fmt.Errorf("the editor failed, so the text is as it was: %w\nhint: set VISUAL or EDITOR to a command that waits, such as \"code --wait\"", err)
		}
		return strings.TrimRight(strings.ReplaceAll(string(edited), "\r\n", "\n"), "\n"), nil
	}, nil
}

// editorFor takes the variable for a command line, as git does.
func editorFor(ctx context.Context, path string) *exec.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if runtime.GOOS != "windows" {
		return exec.CommandContext(ctx, "sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", path)
	}
	words := []string{cmp.Or(editor, "notepad")}
	if _, err := exec.LookPath(words[0]); err != nil {
		words = strings.Fields(words[0])
	}
	return exec.CommandContext(ctx, words[0], append(words[1:], path)...)
}
