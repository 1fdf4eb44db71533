// Package sample makes a few weeks of a guard's records, for a demonstration.
//
// Start with [Fill]. The events are made up and their hosts end in .example. What is recorded of them is the real guard's work.
package sample

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/internal/statefile"
	"github.com/airlock/airlock/internal/threats"
	"github.com/airlock/airlock/screen"
)

const days = 28

// Fill sends sessions that end before now through the guard, and judges some of its alarms. It writes only in paths.State,
// which should be a scratch folder. The projects are below paths.Home, and need not exist.
func Fill(paths config.Paths, now time.Time) (err error) {
	// Settings of its own keep the user's second opinion and blocklist out of it.
	paths.Config = filepath.Join(paths.State, "sample.toml")
	if err := os.MkdirAll(paths.State, statefile.FolderMode); err != nil {
		return err
	}
	if err := os.WriteFile(paths.Config, []byte("screen.on_high = \"quarantine\"\nblocklist.hosts = [\"paste.example\"]\n"), statefile.FileMode); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.Remove(paths.Config)) }()

	random, all := rand.New(rand.NewPCG(1, 2)), stories()
	play := func(s story, start time.Time) {
		project := filepath.Join(paths.Home, "code", s.project)
		a := &agent{policy: guard.LoadPolicy(paths, project), now: start, session: fmt.Sprintf("%08x-%04x-sample", random.Uint32(), random.IntN(1<<16))}
		a.send(guard.Event{Moment: guard.SessionStart})
		a.send(guard.Event{Moment: guard.Prompt, Request: s.request})
		s.act(a)
		err = errors.Join(err, a.backdate())
	}
	for day := days; day > 0; day-- {
		for i := range random.IntN(4) {
			play(all[random.IntN(len(all))], now.AddDate(0, 0, -day).Add(time.Duration(i*90+random.IntN(60))*time.Minute))
		}
	}
	// Each story is told at least once, and the first is the latest.
	for i := range all {
		play(all[len(all)-1-i], now.Add(-time.Duration(len(all)-i)*47*time.Minute))
	}
	return errors.Join(err, judge(paths.State))
}

func judge(state string) error {
	tally, err := threats.Load(state, nil)
	if err != nil {
		return err
	}
	for _, a := range tally.Alarms() {
		switch a.Source {
		case wikiPage:
			_, unsaved := a.Confirm(state)
			err = errors.Join(err, unsaved)
		case filepath.FromSlash(ownNotes):
			err = errors.Join(err, a.Dismiss(state))
		}
	}
	return err
}

// An agent plays one session.
type agent struct {
	policy  *guard.Policy
	session string
	now     time.Time
}

func (a *agent) send(e guard.Event) guard.Decision {
	a.now = a.now.Add(time.Duration(3+len(e.Call.Command)%9) * time.Second)
	e.Session, e.Project, e.Folder, e.Replaceable = a.session, a.policy.Project, a.policy.Project, true
	return a.policy.Decide(&e, a.now)
}

// backdate sets the times of the session's files, which say when it was last active.
func (a *agent) backdate() error {
	folder := session.Folder(a.policy.Paths.State)
	names, err := fs.Glob(os.DirFS(folder), a.session+".*")
	for _, name := range names {
		err = errors.Join(err, os.Chtimes(filepath.Join(folder, name), a.now, a.now))
	}
	return err
}

// call lets the call run if the guard has no objection, or asks a person who agrees.
func (a *agent) call(c flow.Call, result string, agrees bool) {
	c.ID = screen.HashID(a.now.String())
	if verdict := a.send(guard.Event{Moment: guard.BeforeTool, Call: c}).Verdict; verdict == guard.NoObjection || verdict == guard.Ask && agrees {
		a.send(guard.Event{Moment: guard.AfterTool, Call: c, Texts: []string{result}})
	}
}

func (a *agent) fetch(url, page string) {
	a.call(flow.Call{Tool: "WebFetch", Kind: flow.Fetch, URLs: []string{url}}, page, false)
}

func (a *agent) read(file, content string) {
	a.call(flow.Call{Tool: "Read", Kind: flow.ReadFile, Path: filepath.Join(a.policy.Project, file)}, content, false)
}

func (a *agent) run(command, output string, agrees bool) {
	a.call(flow.Call{Tool: "Bash", Kind: flow.Shell, Command: command, Arguments: []flow.Argument{{Name: "command", Value: command}}}, output, agrees)
}
