package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Branch is one of the user's own, with the subject and the time of its last commit.
type Branch struct {
	Name, Subject string
	Committed     time.Time
}

// Branches lists the clone's own, the last committed to first.
func (l *Local) Branches(ctx context.Context) (branches []Branch, _ error) {
	output, err := l.git.line(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2) %(committerdate:unix) %(subject)", "refs/heads/")
	for line := range strings.SplitSeq(output, "\n") {
		if fields := strings.SplitN(line+" ", " ", 3); len(fields) == 3 {
			seconds, _ := strconv.ParseInt(fields[1], 10, 64) // a commit may lack a date
			branches = append(branches, Branch{fields[0], strings.TrimSpace(fields[2]), time.Unix(seconds, 0).UTC()})
		}
	}
	return branches, err
}
