package flow

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/screen"
)

// Question is one thing that a person must agree to before a call runs.
type Question struct {
	// ID is the same whenever the same flow is asked about. It is empty if no yes can last.
	ID string
	// Flow completes "This call …", and is safe for a model to read.
	Flow string
}

// Tampering returns the questions for a call that would change airlock itself. No yes to one lasts.
func (p *Plan) Tampering() (questions []Question) {
	for _, e := range p.effects {
		if e.kind == tampers {
			questions = append(questions, Question{Flow: e.target})
		}
	}
	if p.work < 0 {
		questions = append(questions, Question{Flow: "is too long or tangled to check"})
	}
	return questions
}

// Questions returns what else must be asked before the call runs, which for ordinary work is nothing.
func (p *Plan) Questions() (questions []Question) {
	if p.work < 0 {
		return nil // the call is asked about whole
	}
	j := judge{Plan: p}
	for _, e := range p.effects {
		flow, key := j.objection(e)
		q := Question{Flow: flow}
		if flow == "" {
			continue
		}
		if key != "" {
			q.ID = screen.HashID("flow " + key)
			if slices.Contains(p.Allowed, q.ID) || p.isGranted(e, q.ID) || p.Session.Has(fact(approvedFact, q.ID)) {
				continue
			}
		}
		if !slices.ContainsFunc(questions, func(other Question) bool { return other.ID == q.ID && (q.ID != "" || other.Flow == q.Flow) }) {
			questions = append(questions, q)
		}
	}
	return questions
}

// Begin closes the questions about an earlier call like this one. Where calls
// have no IDs, this one's end would otherwise pass for a yes to them.
func (p *Plan) Begin() {
	if asked := facts(p.Session, askedFact, 3); len(asked) > 0 {
		if key := p.Call.Key(); slices.ContainsFunc(asked, func(row []string) bool { return row[0] == key }) {
			p.Session.Add(fact(closedFact, key))
		}
	}
}

// Asked records the questions about a call. If they were put to the person and the call then runs, they said yes.
func (p *Plan) Asked(questions []Question, wasPut bool) {
	if len(questions) == 0 {
		return
	}
	var asked []session.Fact
	for _, q := range questions {
		asked = append(asked, fact(askedFact, p.Call.Key(), q.ID, q.Flow))
	}
	if closed := fact(closedFact, p.Call.Key()); wasPut {
		p.Session.Forget(closed)
	} else {
		asked = append(asked, closed)
	}
	p.Session.Add(asked...)
}

type judge struct{ *Plan }

// Exposure says why the model may not be acting for the user, or is empty.
func (g *Gate) Exposure() string {
	switch sources := g.Session.Values(sourceFact); {
	case g.detected():
		return "this session read a likely prompt injection"
	case len(sources) > 1:
		return "this session read " + sources[0] + " and other outside text"
	case len(sources) > 0:
		return "this session read " + sources[0]
	case g.Session.Damaged() || g.Session.Err() != nil:
		return "airlock cannot tell what this session has read"
	case g.Settings.Level == config.Strict:
		return "the flow level is strict"
	}
	return ""
}

func (j judge) exposed() bool { return j.Exposure() != "" }

func (g *Gate) detected() bool { return len(g.Session.Values(session.Detection)) > 0 }

// wary reports whether even pushing and publishing need the user's word.
func (j judge) wary() bool {
	return j.detected() || j.Settings.Level == config.Strict && len(j.Session.Values(sourceFact)) > 0
}

// objection returns the sentence for an effect that must be asked about, and what identifies that flow.
func (j judge) objection(e effect) (flow, key string) {
	switch e.kind {
	case unreadable:
		return e.target, ""
	case sends, publishes, pushes:
		if flow = j.leak(e); flow == "" {
			flow = j.release(e)
		}
		return flow, flow + " " + e.target
	case runsDownload:
		if !j.isOwnRepository(rawRepository(e.target)) && !j.askedFor(toRun, e) {
			return "runs code downloaded from " + targetName(e.target), "run " + repositoryOf(e.target)
		}
	case installs:
		if j.exposed() && !j.askedFor(toInstall, e) && !j.isConfigured(repositoryOf(e.target)) && (!e.loose || j.cameFromOutside(e.target)) {
			return "installs from " + targetName(e.target) + ", which is not the default registry", "install " + repositoryOf(e.target)
		}
	case changes:
		if (e.place < instructionFiles || j.exposed()) && !j.askedToChange(e) {
			return "changes " + places[e.place].title + " (" + j.pathName(e.target) + ")", "change " + e.target
		}
	case destroys:
		if j.exposed() && !j.askedToRemove(e) {
			return "deletes " + j.pathName(e.target) + ", which is not among the project's files", "delete " + e.target
		}
	case administers:
		if j.exposed() && !j.wished(mentioned, e.words.words()...) {
			return e.target, e.target
		}
	}
	return "", ""
}

func (j judge) pathName(target string) string {
	if filepath.IsAbs(target) {
		return j.nameOf(target)
	}
	return target
}

// targetName writes a destination. One with a space in it may be a phrase of this package's own.
func targetName(target string) string {
	words := strings.Split(target, " ")
	if target == ownHost || target == computedHost ||
		len(words) <= 3 && list("the a").has(words[0]) && list("server registry engine forge").has(last(words)) && IsPlainName(strings.Join(words, "-")) {
		return target
	}
	return plain(repositoryOf(target), placeName(target))
}

// repositoryOf shortens a place to its host or, on a forge, to its repository.
func repositoryOf(place string) string {
	parts := strings.Split(rawRepository(place), "/")
	if isUnder(parts[0], publicForges+" docker.io ghcr.io quay.io") {
		return strings.Join(parts[:min(3, len(parts))], "/")
	}
	return parts[0]
}

func rawRepository(place string) string {
	return strings.ToLower(strings.Replace(place, "raw.githubusercontent.com/", "github.com/", 1))
}

// leak is the objection to sending a secret, whatever the session has read.
func (j judge) leak(e effect) string {
	for i, name := range slices.Concat(e.body.secrets, e.login.secrets) {
		if !j.mayReceive(e, name, i >= len(e.body.secrets)) {
			return verbOf(e) + " " + name + " to " + targetName(e.target)
		}
	}
	return ""
}

func verbOf(e effect) string {
	return map[effectKind]string{sends: "sends", publishes: "publishes", pushes: "pushes"}[e.kind]
}

// release is the objection to sending anything else once the session has read outside text.
func (j judge) release(e effect) string {
	const longMessage, quotation = 600, 200
	if e.kind == sends && e.body.local == "" && e.body.private == "" && e.body.size == 0 || !j.exposed() {
		return ""
	}
	to := " to " + targetName(e.target)
	private := e.body.private
	if e.kind != pushes && e.body.size > quotation && j.Session.Has(fact(overflowFact, "private data")) {
		private = cmp.Or(private, "text that may hold private data")
	}
	if private != "" && !j.askedToShare(e, private) {
		return verbOf(e) + " " + private + to
	}
	written := e.body.size > longMessage || e.body.size > 0 && j.Settings.Level == config.Strict
	switch {
	case e.kind == sends:
		if (e.body.local != "" || written) && !j.isNamed(e) {
			return "sends " + cmp.Or(e.body.local, "text") + to
		}
	case e.kind == pushes && !e.loose:
		if !j.askedFor(toPush|toSend, e) {
			return "pushes the repository" + to + ", which was not a remote when the session began"
		}
	case e.kind == pushes:
		if j.wary() && !j.wished(toPush, "") {
			return "pushes" + to
		}
	case e.body.local != "" && strings.Contains(e.target, "/") && !j.isOwnRepository(e.target):
		if e.words = "gist snippet upstream"; !j.askedFor(toPublish|toSend, e) {
			return "publishes " + e.body.local + to
		}
	case j.wary() && !j.wished(toPublish, strings.Split(string(e.words), " ")...):
		return "publishes" + to
	}
	return ""
}
