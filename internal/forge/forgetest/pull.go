package forgetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/fixture"
	"github.com/airlock/airlock/internal/forge"
)

// MainRef is the branch that every request is for.
const MainRef = "refs/heads/main"

// Proposal is a request to open. Its files map a path to its content, and an empty content deletes the path.
type Proposal struct {
	Title, Description string
	// Message is the head commit's, by default the title.
	Message string
	// Base is committed to main first. Head holds only the changes.
	Base, Head      map[string]string
	FromFork, Draft bool
	// Author is a login, by default [Author]. Created is by default now.
	Author  string
	Created time.Time
}

type pull struct {
	Proposal
	topic
	version
	// earlier holds the versions before each push, on which comments can still be placed.
	earlier           []version
	merged, conflicts bool
	// unprepared counts the times that GitLab will still answer without a diff.
	unprepared int
	pipeline   pipeline
}

// A pipeline runs on a request's head, or on a merge of it.
type pipeline struct {
	id          int64
	commit, ref string
	parents     []string
}

// version is a request as one push left it. As on both forges, base does not follow the branch between pushes.
type version struct {
	base, mergeBase, head string
	files                 []*gitdiff.File
}

func (p *pull) branch() string { return fmt.Sprintf("change-%d", p.Number) }

func (p *pull) versionAt(head string) (version, bool) {
	for _, each := range append([]version{p.version}, p.earlier...) {
		if each.head == head {
			return each, true
		}
	}
	return version{}, false
}

// Open makes the commits of a proposal and a request for them.
func (s *Server) Open(t fixture.Owner, proposal Proposal) forge.Ref {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(proposal.Base) > 0 || len(s.pulls) == 0 {
		s.commitToMain(t, nobody, proposal.Base)
	}
	proposal.Author = cmp.Or(proposal.Author, Author)
	p := &pull{Proposal: proposal, topic: s.newTopic(len(s.pulls), proposal.Created)}
	s.pulls = append(s.pulls, p)
	s.push(t, p, MainRef, cmp.Or(proposal.Message, proposal.Title), proposal.Head)
	return p.Ref
}

// Push adds a commit to a request.
func (s *Server) Push(t fixture.Owner, ref forge.Ref, files map[string]string) {
	t.Helper()
	s.with(ref, func(p *pull) { s.push(t, p, s.headRef(p), "Change more", files) })
}

// ForcePush replaces a request's commits with one on today's main.
func (s *Server) ForcePush(t fixture.Owner, ref forge.Ref, files map[string]string) {
	t.Helper()
	s.with(ref, func(p *pull) { s.push(t, p, MainRef, "Start again", files) })
}

// PushBase adds a commit to main.
func (s *Server) PushBase(t fixture.Owner, files map[string]string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commitToMain(t, nobody, files)
}

// Merge fast-forwards main to a request's head and closes it.
func (s *Server) Merge(t fixture.Owner, ref forge.Ref) {
	t.Helper()
	s.with(ref, func(p *pull) {
		s.Repository.Git(t, "update-ref", MainRef, p.head, p.mergeBase)
		p.merged, p.updated = true, s.now()
	})
}

// MarkReady ends a request's time as a draft.
func (s *Server) MarkReady(ref forge.Ref) {
	s.with(ref, func(p *pull) { p.Draft, p.updated = false, s.now() })
}

// DelayDiff makes GitLab answer that often without diff_refs, as it does for a new request.
func (s *Server) DelayDiff(ref forge.Ref, times int) {
	s.with(ref, func(p *pull) { p.unprepared = times })
}

// RunPipeline gives a request's head a pipeline in GitLab's target project, until the next push.
func (s *Server) RunPipeline(ref forge.Ref) {
	s.with(ref, func(p *pull) { p.pipeline = pipeline{id: s.nextID(), commit: p.head, ref: s.headRef(p)} })
}

// RunMergedPipeline starts a merged results pipeline, and returns the commit that it runs on.
func (s *Server) RunMergedPipeline(ref forge.Ref) (commit string) {
	s.with(ref, func(p *pull) {
		id := s.nextID()
		commit = fmt.Sprintf("%040d", id)
		p.pipeline = pipeline{id, commit, fmt.Sprintf("refs/merge-requests/%d/merge", p.Number), []string{p.base, p.head}}
	})
	return commit
}

func (s *Server) with(ref forge.Ref, use func(*pull)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use(s.pull(ref.Number))
}

// pull returns nil if no request has the number.
func (s *Server) pull(number int) *pull {
	if i, ok := slices.BinarySearchFunc(s.pulls, number, func(p *pull, number int) int { return p.Number - number }); ok {
		return s.pulls[i]
	}
	return nil
}

func (s *Server) headRef(p *pull) string {
	if s.kind == config.GitLab {
		return fmt.Sprintf("refs/merge-requests/%d/head", p.Number)
	}
	return fmt.Sprintf("refs/pull/%d/head", p.Number)
}

func (s *Server) commitToMain(t fixture.Owner, login string, files map[string]string) {
	t.Helper()
	s.Repository.CommitAs(t, login, MainRef, MainRef, "Change main", files)
	for _, p := range s.pulls {
		s.checkMerge(p)
	}
}

func (s *Server) push(t fixture.Owner, p *pull, parent, message string, files map[string]string) {
	t.Helper()
	if p.head != "" {
		p.earlier, p.updated = append(p.earlier, p.version), s.now()
	}
	p.head = s.Repository.Commit(t, s.headRef(p), parent, message, files)
	if !p.FromFork {
		s.Repository.Git(t, "update-ref", "refs/heads/"+p.branch(), p.head)
	}
	p.base = s.Repository.Git(t, "rev-parse", MainRef)
	p.mergeBase = s.Repository.Git(t, "merge-base", p.base, p.head)
	var err error
	if p.files, _, err = gitdiff.Parse(strings.NewReader(s.Repository.Git(t, "diff", "--find-renames", p.mergeBase, p.head) + "\n")); err != nil {
		t.Fatal(err)
	}
	s.checkMerge(p)
}

func (s *Server) checkMerge(p *pull) {
	merge := s.Repository.command("merge-tree", "--write-tree", MainRef, p.head)
	p.conflicts = merge.Run() != nil && merge.ProcessState.ExitCode() == 1
}

func pathOf(file *gitdiff.File) string { return cmp.Or(file.NewName, file.OldName) }

func (v version) file(path string) *gitdiff.File {
	if i := slices.IndexFunc(v.files, func(file *gitdiff.File) bool { return pathOf(file) == path }); i >= 0 {
		return v.files[i]
	}
	return nil
}

// patchOf returns a file's hunks as text, unless they are too long for a forge to show.
func patchOf(file *gitdiff.File) (patch string, shown bool) {
	const longestPatch = 200 << 10
	var text strings.Builder
	for _, fragment := range file.TextFragments {
		text.WriteString(fragment.String())
	}
	if text.Len() > longestPatch {
		return "", false
	}
	return text.String(), true
}
