package guarding

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard/approval"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/internal/threats"
	"github.com/airlock/airlock/internal/web"
)

const mostEvents = 200

func sessionPath(id string) string { return sessionsPath + "/" + session.Name(id) }

// A story is a session with what it knows.
type story struct {
	*threats.Session
	report flow.Report
}

func (p *pages) storyOf(s *threats.Session) story {
	report := flow.Explain(session.Open(p.paths.State, s.Name))
	s.Project = cmp.Or(report.Project, s.Project)
	return story{s, report}
}

func (p *pages) listSessions(w http.ResponseWriter, r *http.Request) error {
	all, err := threats.Sessions(p.paths.State, p.journal.Read())
	if err != nil {
		return err
	}
	skip := skipOf(r, len(all))
	var stories []story
	for _, s := range all[skip:min(skip+pageSize, len(all))] {
		stories = append(stories, p.storyOf(s))
	}
	return show(w, r, sessionsPath, "Sessions", p.sessionsPage(stories, skip, len(all)),
		web.Key{Keys: "j k", Does: "Next and previous session"}, web.Key{Keys: "Enter", Does: "Open it"}, web.Key{Keys: "n p", Does: "Next and previous page"})
}

// A timeline is one page of a session's events. Pages count from the end, where a call that was stopped is likeliest.
type timeline struct {
	story
	events      []threats.Event
	skip, total int
	// allowed holds the IDs that a person has allowed in the session's project.
	allowed []string
}

func (p *pages) showSession(w http.ResponseWriter, r *http.Request) error {
	entries := p.journal.Read()
	all, err := threats.Sessions(p.paths.State, entries)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(s *threats.Session) bool { return s.Name == r.PathValue("name") })
	if at < 0 {
		return web.ErrNoPage
	}
	events, err := threats.Timeline(p.paths.State, entries, all[at].Name)
	if err != nil {
		return err
	}
	t := timeline{story: p.storyOf(all[at]), skip: skipOf(r, len(events)), total: len(events)}
	t.events = events[max(t.total-t.skip-mostEvents, 0) : t.total-t.skip]
	t.allowed = p.policy().Approvals.Values(approval.Alarm, config.Resolve(t.Project))
	return show(w, r, sessionsPath, "Session "+t.Name, p.sessionPage(t), web.Key{Keys: "j k", Does: "Next and previous step"}, web.Key{Keys: "Enter", Does: "Open its threat"})
}

// A row is an event in words.
type row struct {
	tone         web.Tone
	title, badge string
	// allow is the ID that would let a call through for good.
	allow string
}

func (p *pages) rowOf(e threats.Event, allowed []string) row {
	r := row{title: web.Text(map[flow.StepKind]string{
		flow.Began: "Began in " + p.short(e.Text), flow.ReadOutside: "Read " + e.Text, flow.Flagged: "A passage was flagged",
		flow.SawSecret: "Saw " + e.Text, flow.SawPrivate: "Saw " + e.Text, flow.Questioned: "A call that " + e.Text,
	}[e.Kind])}
	switch e.Kind {
	case flow.ReadOutside:
		r.tone, r.badge = web.Info, "outside text"
	case flow.SawSecret:
		r.tone, r.badge = web.Warn, "secret"
	case flow.SawPrivate:
		r.tone, r.badge = web.Warn, "private"
	case flow.Flagged, flow.Questioned:
		r.tone = web.Bad
	}
	if e.Entry != nil {
		r.tone, r.title, r.badge = severityTone(e.Entry.Severity), headline(e.Entry), deed(e.Entry)
	}
	switch isAllowed := slices.Contains(allowed, e.ID); {
	case e.Approved:
		r.tone, r.badge = web.Good, "approved"
	case isAllowed:
		r.tone, r.badge = web.Good, "allowed since"
	case e.Kind == flow.Questioned && (e.Entry == nil || e.Entry.Action == "ask"):
		r.badge, r.allow = "asked, not approved", e.ID
	case e.Kind == flow.Questioned:
		r.allow = e.ID
	}
	return r
}

// known lists what a session knows beside its timeline, under the titles that `airlock explain` uses.
func (p *pages) known(r flow.Report) (sections []knowledge) {
	var places, files []string
	for _, host := range r.Hosts {
		places = append(places, host.Place+" ("+host.From+")")
	}
	for _, remote := range r.Remotes {
		places = append(places, remote.Place+" (git remote "+remote.From+")")
	}
	for _, file := range r.Files {
		files = append(files, p.short(file.Path)+": "+file.Label+" "+file.Detail)
	}
	return slices.DeleteFunc([]knowledge{
		{"Outside text read", r.Sources}, {"Secrets seen", r.Secrets}, {"Private data seen", r.Private}, {"Places that you named", places}, {"Files", files},
	}, func(k knowledge) bool { return len(k.lines) == 0 })
}

type knowledge struct {
	title string
	lines []string
}
