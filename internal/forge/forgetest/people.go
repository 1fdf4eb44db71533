package forgetest

import (
	"strings"

	"github.com/airlock/airlock/internal/fixture"
	"github.com/airlock/airlock/internal/forge"
)

const firstUserID = 1000

// userID gives each login its own ID on first use.
func (s *Server) userID(login string) int {
	if _, known := s.userIDs[login]; !known {
		s.userIDs[login] = firstUserID + len(s.users)
		s.users = append(s.users, login)
	}
	return s.userIDs[login]
}

// loginWithID returns "" for an unknown ID.
func (s *Server) loginWithID(id int64) string {
	if i := int(id) - firstUserID; i >= 0 && i < len(s.users) {
		return s.users[i]
	}
	return ""
}

// User returns an account, and creates it on first use.
// A bot's login ends in "[bot]" on GitHub, and is like project_7_bot_abc on GitLab.
func (s *Server) User(login string) forge.User {
	s.mu.Lock()
	defer s.mu.Unlock()
	return forge.User{ID: int64(s.userID(login)), Login: login, Bot: forge.IsBotLogin(s.kind, login)}
}

// Grant makes a user a member who may push, or one who may only read. At first only [Bot] and the apps may push.
// The fakes let only those who may push be assigned, or label, assign and close.
func (s *Server) Grant(login string, write bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.userID(login)
	s.members[login] = write
}

// PushBaseAs is [Server.PushBase] with an author, whose account it creates.
func (s *Server) PushBaseAs(t fixture.Owner, login string, files map[string]string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.userID(login)
	s.commitToMain(t, login, files)
}

// mailDomain follows a login in the address of its commits.
const mailDomain = "@example.test"

type commit struct{ sha, login string }

// history returns the commits of main that changed path, newest first.
func (s *Server) history(path string) (commits []commit) {
	log, _ := s.Repository.command("--literal-pathspecs", "log", "--format=%H %ae", MainRef, "--", path).Output() // An empty repository has none.
	for line := range strings.Lines(string(log)) {
		sha, address, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, commit{sha, strings.TrimSuffix(address, mailDomain)})
	}
	return commits
}
