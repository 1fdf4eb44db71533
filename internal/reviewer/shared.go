package reviewer

import (
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/outbound"
)

// Filter returns the outbound door of a repository.
func Filter(settings config.Review, target locate.Target, secrets []secret.Value) (*outbound.Filter, error) {
	options := outbound.Options{Forge: outbound.Forge(target.Forge.Kind), Host: target.Forge.URL, Repo: target.Repo}
	for _, host := range settings.LinkHosts {
		options.LinkHosts = append(options.LinkHosts, host.String())
	}
	for _, value := range secrets {
		options.Secrets = append(options.Secrets, value.Expose())
	}
	return outbound.New(options)
}

// GitRemote says how to fetch a repository.
func GitRemote(target locate.Target, token secret.Value) git.Remote {
	return git.Remote{URL: target.CloneURL(), Username: locate.GitUsername(target.Forge.Kind), Token: token, TLS: target.Forge.TLS}
}
