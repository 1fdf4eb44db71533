package forgetest

import (
	"fmt"
	"path"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/airlock/airlock/internal/diff"
)

const longAgo = "2026-01-01T00:00:00Z"

// fill gives value to fields that GitHub's API description requires and no client reads.
func fill(o object, value any, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name] = value
	}
	return o
}

// fillURLs fills url, and NAME_url for each name.
func (g gitHub) fillURLs(o object, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = g.URL
	}
	return fill(o, g.URL, "url")
}

func (g gitHub) links(names string) object { return fill(object{}, object{"href": g.URL}, names) }

func nodeID(n *note) string { return fmt.Sprintf("node-%d", n.ID) }

func (g gitHub) showUser(login string) object {
	user := object{"id": g.userID(login), "node_id": login, "login": login, "type": "User", "site_admin": false, "gravatar_id": nil}
	if strings.HasSuffix(login, "[bot]") {
		user["type"] = "Bot"
	}
	return g.fillURLs(user, "avatar events followers following gists html organizations received_events repos starred subscriptions")
}

func (g gitHub) showProfile(login string) object {
	user := fill(g.showUser(login), nil, "bio blog company email hireable location name")
	user["user_view_type"] = "public"
	return fill(fill(user, 0, "followers following public_gists public_repos"), longAgo, "created_at updated_at")
}

func (g gitHub) showRepo(name string) object {
	repo := object{
		"id": g.userID(name), "node_id": name, "name": path.Base(name), "full_name": name, "owner": g.showUser(path.Dir(name)),
		"default_branch": "main", "private": !g.public, "fork": name != g.Repo,
	}
	if name == g.Repo {
		repo["id"] = g.RepoID
	}
	fill(repo, nil, "description homepage language mirror_url license")
	fill(repo, longAgo, "pushed_at created_at updated_at")
	fill(repo, false, "has_downloads has_issues has_projects has_wiki has_pages archived disabled")
	fill(repo, 0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count")
	return g.fillURLs(repo, `archive assignees blobs branches clone collaborators comments commits compare contents contributors
		deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels
		languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees`)
}

func (g gitHub) showFullRepo(name string) object {
	repo := fill(g.showRepo(name), false, "private fork has_discussions")
	repo["visibility"] = "public"
	return fill(repo, 0, "network_count subscribers_count")
}

func (g gitHub) showPull(p *pull) object {
	branch := func(repo, name, sha string) object {
		return object{"label": path.Dir(repo) + ":" + name, "ref": name, "sha": sha, "repo": g.showRepo(repo), "user": g.showUser(path.Dir(repo))}
	}
	source := g.Repo
	if p.FromFork {
		source = p.Author + "/" + path.Base(g.Repo)
	}
	shown := object{
		"id": p.Number, "node_id": p.branch(), "number": p.Number, "html_url": g.RequestURL(p.Ref), "title": p.Title, "body": p.Description,
		"user": g.showUser(p.Author), "author_association": "NONE", "state": "open", "draft": p.Draft, "merged": p.merged,
		"base": branch(g.Repo, "main", p.base), "head": branch(source, p.branch(), p.head), "changed_files": len(p.files),
		"mergeable": !p.conflicts, "mergeable_state": "clean", "labels": []object{},
		"_links": g.links("comments commits statuses html issue review_comments review_comment self"),
	}
	if p.merged {
		shown["state"] = "closed"
	}
	if p.conflicts {
		shown["mergeable_state"] = "dirty"
	}
	fill(shown, nil, "assignee closed_at merge_commit_sha merged_at milestone auto_merge merged_by")
	if shown["created_at"], shown["updated_at"] = p.created, p.updated; p.merged {
		shown["merged_at"] = p.updated
	}
	fill(shown, false, "locked maintainer_can_modify")
	fill(shown, 0, "additions comments commits deletions review_comments")
	return g.fillURLs(shown, "comments commits diff issue patch review_comment review_comments statuses")
}

func (g gitHub) showFile(file *gitdiff.File) object {
	var added, deleted int64
	for _, fragment := range file.TextFragments {
		added, deleted = added+fragment.LinesAdded, deleted+fragment.LinesDeleted
	}
	shown := object{"filename": pathOf(file), "status": "modified", "sha": nil, "additions": added, "deletions": deleted, "changes": added + deleted}
	switch {
	case file.IsNew:
		shown["status"] = "added"
	case file.IsDelete:
		shown["status"] = "removed"
	case file.IsRename:
		shown["status"], shown["previous_filename"] = "renamed", file.OldName
	}
	if patch, _ := patchOf(file); patch != "" {
		shown["patch"] = strings.TrimSuffix(patch, "\n")
	}
	return fill(shown, g.URL, "blob_url contents_url raw_url")
}

func (g gitHub) showNote(n *note) object {
	return object{
		"id": n.ID, "node_id": nodeID(n), "user": g.showUser(n.Author), "body": n.Body, "author_association": "NONE",
		"html_url": fmt.Sprintf("%s/%s#comment-%d", g.URL, g.Repo, n.ID),
	}
}

func (g gitHub) showComment(n *note) object {
	return g.fillURLs(fill(g.showNote(n), n.created, "created_at updated_at"), "issue")
}

func (g gitHub) showReview(n *note) object {
	review := fill(g.showNote(n), g.URL, "pull_request_url")
	review["commit_id"], review["state"], review["_links"] = n.Commit, "PENDING", g.links("html pull_request")
	if !n.Draft {
		review["state"], review["submitted_at"] = "COMMENTED", n.created
	}
	return review
}

func (g gitHub) showLineComment(n *note) object {
	comment := fill(g.showNote(n), n.created, "created_at updated_at")
	comment["path"], comment["diff_hunk"], comment["pull_request_review_id"] = n.Path, "", n.review.ID
	comment["_links"] = g.links("self html pull_request")
	// A pending comment has only a position in the diff.
	if !n.Draft {
		comment["line"], comment["side"] = n.Line, map[diff.Side]string{diff.Old: "LEFT", diff.New: "RIGHT"}[n.Side]
	}
	if n.parent != nil {
		comment["in_reply_to_id"] = n.parent.ID
	}
	return g.fillURLs(fill(fill(comment, n.Commit, "commit_id original_commit_id"), 1, "position original_position"), "pull_request")
}

func (g gitHub) showStatus(status Status) object {
	shown := object{"id": g.nextID(), "node_id": status.Name, "state": status.State, "context": status.Name, "description": status.Description}
	return g.fillURLs(fill(fill(shown, longAgo, "created_at updated_at"), nil, "avatar_url target_url creator"), "")
}

func (g gitHub) showEntry(name string) object {
	entry := object{"type": "file", "name": name, "path": name, "sha": "", "size": 0, "_links": fill(object{}, g.URL, "git html self")}
	return g.fillURLs(entry, "git html download")
}
