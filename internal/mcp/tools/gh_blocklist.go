package tools

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/child"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/mcp/tools/allowed"
)

// ghAddresses returns what the blocklist must judge of a query that goes to host by default.
func (s *Server) ghAddresses(query allowed.Query, host string) ([]string, error) {
	policy := guard.LoadPolicy(s.Paths, config.ProjectRoot(s.Folder))
	var blocked []string
	for _, pattern := range policy.Blocklist.Patterns() {
		_, path, _ := strings.Cut(strings.Replace(pattern.String(), "://", "", 1), "/")
		if path = strings.Trim(path, "/*"); path != "" && (pattern.Host() == host || slices.Contains(query.Hosts, pattern.Host())) {
			blocked = append(blocked, "https://"+pattern.Host()+"/"+path)
		}
	}
	if blocked != nil && query.UsesID() && policy.Enforcing(time.Now()) {
		return nil, errors.New("an ID does not tell whether its owner is on the blocklist\nhint: name the owner and the repository, in plain letters")
	}
	var implied []string
	if repository := s.Getenv("GH_REPO"); query.ImpliesRepository() && repository != "" {
		implied = []string{repository}
	} else if query.ImpliesRepository() && blocked != nil {
		var err error
		if implied, err = remotesOf(s.Folder); err != nil {
			return nil, err
		}
	}
	mentioned := slices.DeleteFunc(blocked, func(address string) bool { return !query.Mentions(address) })
	return append(query.Addresses(host, implied), mentioned...), nil
}

// remotesOf returns OWNER/REPO for each remote, as gh may pick any. Where git finds none, so does gh.
func remotesOf(folder string) (names []string, _ error) {
	// A call that only reads must not start a program that the project supplies.
	if first, err := exec.LookPath("git"); err == nil && first != child.Find(child.TrustedPath(os.Getenv, folder), "git") {
		return nil, errors.New("the first git on the PATH is not one to trust with reading the checkout's remotes\nhint: name the repository")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	checkout, err := git.OpenLocal(ctx, folder)
	if err != nil {
		return nil, nil
	}
	remotes, err := checkout.Remotes(ctx)
	for _, remote := range remotes {
		// The host does not count: it may be an alias in the settings of ssh.
		if parts := strings.FieldsFunc(remote.URL, func(r rune) bool { return r == '/' || r == ':' }); len(parts) > 2 {
			names = append(names, strings.Join(parts[len(parts)-2:], "/"))
		}
	}
	return names, err
}
