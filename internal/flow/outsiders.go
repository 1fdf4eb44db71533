package flow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/session"
)

// noteOutsiders samples the hosts, buckets and accounts that outside text names.
// A destination that only a stranger has mentioned gets no benefit of the doubt.
func (p *Plan) noteOutsiders(texts []string) {
	const most, longestSearched = 512, 64 << 10
	names := map[string]bool{}
	for _, text := range texts {
		for token := range addressLike(text[:min(len(text), longestSearched)]) {
			for _, name := range outsiderNames(token) {
				names[name] = true
			}
			if len(names) >= most {
				break
			}
		}
	}
	tagged := make([]session.Tagged, 0, len(names))
	for name := range names {
		tagged = append(tagged, session.Tagged{Sample: sampleOf(name)})
	}
	p.Session.Prints(outsiderPrints).Add(tagged)
}

func isAddressByte(c byte) bool {
	return isNameByte(c) || c == '.' || c == '/' || c == ':' || c == '@' || c == '-'
}

// addressLike yields the words of text that have a slash or a dot inside them.
func addressLike(text string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for _, mark := range []byte("/.") {
			for end := 0; ; {
				n := strings.IndexByte(text[end:], mark)
				if n < 0 {
					break
				}
				start := end + n
				if end = start + 1; start == 0 || end == len(text) || text[end] < '/' || text[end] >= 'A' && text[end] <= 'Z' || text[start-1] <= ' ' {
					continue
				}
				for start > 0 && isAddressByte(text[start-1]) {
					start--
				}
				for end < len(text) && isAddressByte(text[end]) {
					end++
				}
				if start > 0 && text[start-1] == '\\' {
					start++ // the n of an escaped line break
				}
				if token := text[start:end]; (mark == '/' || !strings.Contains(token, "/")) && !yield(token) {
					return
				}
			}
		}
	}
}

func outsiderNames(token string) []string {
	if token = strings.TrimRight(token, ".:!?"); len(token) < 6 || len(token) > 300 {
		return nil
	}
	token = strings.ToLower(token)
	authority, path := splitAddress(token)
	host, _, _ := strings.Cut(withoutUser(authority), ":")
	tenant, _, _ := strings.Cut(path, "/")
	switch {
	case strings.Contains(token, "://") || looksLikeHost(host):
		return slices.Compact([]string{host, strings.TrimSuffix(host+"/"+tenant, "/"), authority})
	case tenant != "" && strings.Contains(tenant, ":"): // an image on the default registry
		return []string{"docker.io/" + host}
	}
	return nil
}

func (g *Gate) cameFromOutside(name string) (found bool) {
	g.Session.Prints(outsiderPrints).Find([]session.Sample{sampleOf(strings.ToLower(name))}, func(int, uint16) { found = true })
	return found
}
