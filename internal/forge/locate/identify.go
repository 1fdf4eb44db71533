package locate

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/httpclient"
)

// identifyBelow finds the instance that holds a repository's path on a host, and the path there.
func identifyBelow(ctx context.Context, root string, path []string) (config.Forge, []string, bool) {
	for start := range min(len(path)-1, 3) { // each of the first segments may be a sub-path
		address := root + escapePath(path[:start])
		if kind := identify(ctx, address); kind != "" {
			return config.Forge{Kind: kind, URL: address}, path[start:], true
		}
	}
	return config.Forge{}, nil, false
}

// identify asks a server, with no token, which API it has. It returns "" if it cannot tell.
func identify(ctx context.Context, address string) config.ForgeKind {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	client, err := httpclient.New(config.TLS{})
	if err != nil {
		return ""
	}
	defer client.CloseIdleConnections()
	var kinds []config.ForgeKind
	for kind, path := range map[config.ForgeKind]string{config.GitHub: "/api/v3/meta", config.GitLab: "/api/v4/version", config.Gitea: "/api/v1/version"} {
		if serves(ctx, client, address+path) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) != 1 {
		return "" // a gateway that refuses every path says nothing of what is behind it
	}
	return kinds[0]
}

// serves reports whether there is an API at a URL, even one that wants a token.
func serves(ctx context.Context, client *http.Client, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close() // only the head matters
	return strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") &&
		slices.Contains([]int{http.StatusOK, http.StatusUnauthorized, http.StatusForbidden}, response.StatusCode)
}
