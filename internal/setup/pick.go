package setup

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/forge"
)

// Pick finds repositories by their paths, in any letter case, or by their pages' addresses.
func Pick(repos []forge.Repository, names []string) (picked []forge.Repository, missing []string) {
	for _, name := range names {
		path := strings.ToLower(strings.TrimSuffix(strings.Trim(strings.TrimSpace(name), "/"), ".git"))
		best := forge.Repository{}
		for _, repo := range repos {
			known := strings.ToLower(repo.Path)
			if (path == known || strings.Contains(path, "://") && strings.HasSuffix(path, "/"+known)) && len(known) > len(best.Path) {
				best = repo
			}
		}
		if best.Path == "" {
			missing = append(missing, name)
		} else if !slices.Contains(picked, best) {
			picked = append(picked, best)
		}
	}
	return picked, missing
}
