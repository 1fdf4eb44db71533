package forgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/config"
)

// call is one API request. Its handler runs with the server locked.
type call struct {
	*http.Request
	server *Server
	header http.Header
	// login is empty without a token.
	login    string
	readOnly bool
	// permissions is nil unless the token is an installation's.
	permissions map[string]string
	// topic is the request or else the issue that the path's {number} names.
	topic *topic
	pull  *pull
	issue *issue
}

// handle serves a route after the checks that both forges make. admit adds a forge's own, and returns nil to go on.
func (s *Server) handle(pattern string, admit func(*call) *answer, handler func(*call) answer) {
	s.api.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("Private-Token"))
		c := s.callBy(token)
		c.Request, c.header = r, w.Header()
		c.findTopic(strings.Contains(pattern, "/issues/"))
		if c.login == "" && (token != "" || r.Method != http.MethodGet) {
			refuse(http.StatusUnauthorized, "Bad credentials").send(w)
		} else if refusal := admit(c); refusal != nil {
			refusal.send(w)
		} else if r.PathValue("number") != "" && c.topic == nil {
			notFound().send(w)
		} else {
			handler(c).send(w)
		}
	})
}

// findTopic lets a request answer to a route for issues, as it does on GitHub.
func (c *call) findTopic(forIssues bool) {
	number := int(c.id("number"))
	if i := c.server.issues[number]; i != nil && forIssues {
		c.issue, c.topic = i, &i.topic
	} else if p := c.server.pull(number); p != nil && (!forIssues || c.server.kind == config.GitHub) {
		c.pull, c.topic = p, &p.topic
	}
}

func notFound() answer { return refuse(http.StatusNotFound, "Not Found") }

func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.PathValue(name), 10, 64) // No ID is 0.
	return id
}

// read decodes the body, and fails on a field that into does not have.
func (c *call) read(into any) bool {
	decoder := json.NewDecoder(c.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into) == nil
}

// approve records a call that no reviewer may make.
func (c *call) approve() answer {
	c.server.approvals = append(c.server.approvals, c.URL.Path)
	return answer{http.StatusOK, object{}}
}

// pageSize splits every list of more than two items, so that a client which does not page is caught.
func pageSize(asked, items int) int { return min(asked, 100, max(2, (items+2)/3)) }

func pageAskedFor(query url.Values, items int) (number, size int) {
	number, _ = strconv.Atoi(query.Get("page"))
	asked, _ := strconv.Atoi(query.Get("per_page"))
	return max(number, 1), pageSize(cmp.Or(max(asked, 0), 20), items)
}

func (c *call) linkNext(query url.Values) {
	c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.server.URL, c.URL.EscapedPath(), query.Encode()))
	if c.server.kind == config.GitLab {
		c.header.Set("X-Next-Page", query.Get("page"))
	}
}

// page answers with the part of items that the query asks for.
func page[T any](c *call, items []T, show func(T) object) answer {
	query := c.URL.Query()
	number, size := pageAskedFor(query, len(items))
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		c.linkNext(query)
	}
	return answer{http.StatusOK, showAll(items[min((number-1)*size, len(items)):min(number*size, len(items))], show)}
}

func showAll[T any](items []T, show func(T) object) []object {
	shown := make([]object, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}
