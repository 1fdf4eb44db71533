package forgetest

import (
	"cmp"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
)

// topic is what an issue and a request have in common.
type topic struct {
	forge.Ref
	id               int64
	created, updated time.Time
	notes            []*note
}

// newTopic numbers a topic, of whose own kind there are some already.
func (s *Server) newTopic(ofItsKind int, created time.Time) topic {
	const firstID = 5_000_000_000
	earlier := len(s.pulls) + len(s.issues)
	t := topic{Ref: forge.Ref{Repo: s.Repo, Number: earlier + 1}, id: firstID + int64(earlier)}
	if s.kind == config.GitLab {
		t.Number = ofItsKind + 1
	}
	t.created = s.recorded(cmp.Or(created, s.now()))
	t.updated = t.created
	return t
}

func (s *Server) now() time.Time { return s.recorded(time.Now()) }

// recorded returns a time as precisely as the forge shows it.
func (s *Server) recorded(moment time.Time) time.Time {
	if s.kind == config.GitLab {
		return moment.UTC().Truncate(time.Millisecond)
	}
	return moment.UTC().Truncate(time.Second)
}

// withTopic uses the request that ref names, or else the issue.
func (s *Server) withTopic(ref forge.Ref, use func(*topic)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.pull(ref.Number); p != nil {
		use(&p.topic)
	} else {
		use(&s.issues[ref.Number].topic)
	}
}

// byUpdate sorts topics with the latest change last.
func byUpdate(a, b *topic) int { return cmp.Or(a.updated.Compare(b.updated), cmp.Compare(a.id, b.id)) }

// ordered sorts a list as a query asks. By default both forges list the newest first.
func ordered(topics []*topic, updated, ascending bool) []*topic {
	slices.SortFunc(topics, func(a, b *topic) int {
		if !ascending {
			a, b = b, a
		}
		if updated {
			return byUpdate(a, b)
		}
		return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.id, b.id))
	})
	return topics
}

func (s *Server) pullsThat(match func(*pull) bool) (topics []*topic) {
	for _, p := range s.pulls {
		if match(p) {
			topics = append(topics, &p.topic)
		}
	}
	return topics
}

func (s *Server) issuesThat(match func(*issue) bool) (topics []*topic) {
	for _, i := range s.issues {
		if !i.deleted && match(i) {
			topics = append(topics, &i.topic)
		}
	}
	return topics
}
