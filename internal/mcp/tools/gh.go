package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/child"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/httpclient"
	"github.com/airlock/airlock/internal/mcp/tools/allowed"
	"github.com/airlock/airlock/internal/secret"
)

func (s *Server) ghStep(in commandInput) (*step, error) {
	query, err := allowed.GH(in.Args)
	if err != nil {
		return nil, err
	}
	usual := strings.ToLower(cmp.Or(s.Getenv("GH_HOST"), "github.com"))
	own := []string{"github.com", "www.github.com", "gist.github.com", usual}
	if slices.ContainsFunc(query.Hosts, func(host string) bool { return !slices.Contains(own, host) }) {
		return nil, errors.New("gh would send a token to a host that is neither github.com nor GH_HOST\nhint: name a repository as OWNER/REPO, or by its https address")
	}
	// The result's source gets no addresses: they are not all that gh may read, so they must not spare it the screen.
	call := flow.QueryCall(query)
	if call.URLs, err = s.ghAddresses(query, usual); err != nil {
		return nil, err
	}
	return &step{call: call, limit: in.limit(), run: func(ctx context.Context, j *job) (*output, *step, error) {
		out, err := j.runGH(ctx, query)
		return out, nil, err
	}}, nil
}

func (j *job) runGH(ctx context.Context, query allowed.Query) (*output, error) {
	folders := child.TrustedPath(j.Getenv, j.Folder)
	program := child.Find(folders, "gh")
	if program == "" {
		return nil, errors.New("gh is not on the PATH outside the project\nhint: the user can install it from https://cli.github.com")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	limit := int(j.policy.MCP.MaxSize)
	stdout, stderr := &cappedBuffer{room: limit, full: stop}, &cappedBuffer{room: limit, full: stop}
	cmd := exec.CommandContext(ctx, program, query.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = j.Folder, stdout, stderr, time.Second
	cmd.Env = append(j.ghEnvironment(), "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
	tokens := j.ghTokens()
	for name, token := range tokens {
		cmd.Env = append(cmd.Env, name+"="+token.Expose())
	}
	child.KillWithChildren(cmd)

	err := cmd.Run()
	switch {
	case stdout.room < 0 || stderr.room < 0:
		return nil, j.tooLarge()
	case err != nil && (ctx.Err() != nil || cmd.ProcessState == nil):
		return nil, fmt.Errorf("gh did not run to its end: %w\nhint: the user can check it with gh --version", err)
	}
	out := &output{source: flow.QueryCall(query), body: stdout.text(tokens), stderr: stderr.text(tokens), failed: !cmd.ProcessState.Success()}
	if out.failed {
		out.stderr = cmp.Or(out.stderr, cmd.ProcessState.String())
	}
	return out, nil
}

// ghEnvironment is what gh needs to find its settings and the keychain.
func (j *job) ghEnvironment() []string {
	variables := append(httpclient.Environment(), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "DO_NOT_TRACK=1", "NO_COLOR=1")
	for name := range strings.FieldsSeq(`GH_HOST GH_REPO GH_CONFIG_DIR HOME USER TMPDIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME
		XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS USERPROFILE APPDATA LOCALAPPDATA PATHEXT`) {
		if value := j.Getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// ghTokens leaves out an enterprise token that belongs to no host, since gh would give it to any.
func (j *job) ghTokens() map[string]secret.Value {
	names := []string{"GH_TOKEN", "GITHUB_TOKEN"}
	if j.Getenv("GH_HOST") != "" {
		names = append(names, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
	}
	tokens := map[string]secret.Value{}
	for _, name := range names {
		if token := secret.NewValue(j.Getenv(name)); !token.IsZero() {
			tokens[name] = token
		}
	}
	return tokens
}

// A cappedBuffer calls full when it is given more than it has room for.
type cappedBuffer struct {
	kept bytes.Buffer
	room int
	full func()
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.room -= len(data); b.room < 0 {
		b.full()
		return len(data), nil
	}
	return b.kept.Write(data)
}

func (b *cappedBuffer) text(tokens map[string]secret.Value) string {
	text, _ := decode(b.kept.Bytes(), "text/plain; charset=utf-8")
	for _, token := range tokens {
		text = strings.ReplaceAll(text, token.Expose(), token.String())
	}
	return text
}
