package flow

import (
	"cmp"
	"slices"
	"strings"
)

// An MCP tool has only its names to go by.
const (
	readingVerbs list = "get list read search find query fetch view describe show lookup download retrieve resolve select browse navigate snapshot screenshot status diff log check count"
	writingVerbs list = "create add post send update edit write put push comment reply publish upload share forward merge submit append insert set save invite fork transfer"
	erasingVerbs list = "delete remove drop destroy purge trash"

	forgeServers   list = "github gitlab gitea forgejo bitbucket gh"
	publicServers  list = "context7 fetch web browser playwright puppeteer chrome brave tavily exa firecrawl perplexity library deepwiki devtools"
	privateServers list = "database db sql postgres postgresql mysql sqlite mongo mongodb supabase neon bigquery snowflake redis dynamodb warehouse airtable " +
		"drive gdrive document documents doc notion confluence sheet sheets dropbox box sharepoint onedrive obsidian notes wiki " +
		"mail gmail email emails outlook inbox message messages slack teams discord chat channel whatsapp telegram imessage sms calendar " +
		"crm salesforce hubspot stripe customer customers contacts zendesk intercom"
	recipientFields list = "to cc bcc recipient recipients email emails address emailaddress email_address attendees phone to_email"
	addressFields   list = "url uri endpoint webhook webhook_url target_url link"
)

// otherTool handles an MCP tool, or any tool that is not known.
func (p *Plan) otherTool() {
	call := p.Call
	if call.Server == "" && len(call.URLs) == 0 && call.Command == "" {
		return
	}
	tool := wordsOf(call.Tool[strings.LastIndex(call.Tool, "__")+1:])
	names := append(wordsOf(call.Server), append(tool, strings.ToLower(call.Server))...)
	server := "the " + plain(call.Server, "MCP") + " server"
	verb := cmp.Or(firstIn(tool, readingVerbs+" "+writingVerbs+" "+erasingVerbs), "use")
	writes := writingVerbs.has(verb) || slices.Contains(tool, "write")
	defer p.distrustUnless(call.Server, len(p.sources))

	switch isForge := forgeServers.hasAny(names) || call.argument("owner") != "" && call.argument("repo") != ""; {
	case call.Command != "" && list("run exec execute shell command terminal bash process").hasAny(names):
		p.line(call.Command)
	case isForge:
		p.forgeTool(tool, writes, erasingVerbs.has(verb))
	case call.Path != "" && list("file files filesystem fs directory").hasAny(names) && !privateServers.hasAny(wordsOf(call.Server)) && verb != "upload":
		p.localFileTool(verb, writes)
	default:
		p.serviceTool(server, names, verb, writes)
	}
}

func firstIn(words []string, l list) string {
	if i := slices.IndexFunc(words, l.has); i >= 0 {
		return words[i]
	}
	return ""
}

// distrustUnless takes back the exposure of a call to a server that the user trusts.
func (p *Plan) distrustUnless(server string, sources int) {
	if slices.ContainsFunc(p.Settings.TrustedServers, func(name string) bool { return strings.TrimSpace(name) == server }) {
		p.sources = p.sources[:sources]
	}
}

// content returns what a call's arguments carry, apart from who it is addressed to.
func (p *Plan) content() data {
	var values []string
	var attached data
	for _, a := range p.Call.Arguments {
		name := strings.ToLower(a.Name)
		if recipientFields.has(name) {
			continue
		}
		values = append(values, strings.ReplaceAll(a.Value, "\x00", ""))
		if containsAny(name, "attach", "local", "file_path", "filepath", "paths") && len(a.Value) < 1024 {
			attached = attached.with(p.read(p.Paths.Expand(a.Value, p.Folder)))
		}
	}
	return p.carried(values...).with(attached)
}

func (p *Plan) forgeTool(tool []string, writes, erases bool) {
	call := p.Call
	place := p.homeRepository()
	if owner, name := call.argument("owner"), call.argument("repo", "repository", "project_id", "project"); owner != "" && name != "" {
		place = p.repositoryNamed(owner + "/" + name)
	} else if strings.Contains(name, "/") {
		place = p.repositoryNamed(name)
	} else if slices.Contains(tool, "gist") {
		place = strings.Split(place, "/")[0] + "/gists"
	}
	switch {
	case erases && list("repository repo project").hasAny(tool):
		p.add(effect{kind: destroys, target: "a repository"})
	case writes && list("collaborator webhook member").hasAny(tool):
		p.add(effect{kind: administers, target: "changes who has access on the forge", words: "webhook collaborator invite access member"})
	case writes || erases:
		body := p.content()
		if list("file files gist").hasAny(tool) {
			body.local = cmp.Or(body.local, "files")
			p.remoteFiles()
		}
		p.add(effect{kind: publishes, target: place, body: body})
	default:
		what := "the " + plain(call.Server, "forge's") + " server's answer"
		if number := call.argument("issue_number", "pullNumber", "pull_number"); isIssueNumber(number) {
			what = map[bool]string{true: "issue ", false: "pull request "}[call.argument("issue_number") != ""] + number
		}
		p.shown = p.readRepository(place, what, list("file contents code commit tree").hasAny(tool))
		p.askForge(place, p.content())
	}
}

// remoteFiles judges the files that a tool commits on the forge as if they were written here.
func (p *Plan) remoteFiles() {
	for _, a := range p.Call.Arguments {
		if a.Name != "path" {
			continue
		}
		w := write{path: p.Paths.Expand(strings.TrimLeft(a.Value, "/~"), p.Project)}
		if kind := p.placeOf(w); kind != 0 {
			p.add(effect{kind: changes, target: w.path, place: kind})
		}
	}
}

func (p *Plan) localFileTool(verb string, writes bool) {
	switch {
	case erasingVerbs.has(verb):
		p.delete(p.Call.Path)
	case writes:
		if verb != "edit" && verb != "append" && verb != "update" && verb != "insert" {
			p.Call.Kind = ReplaceFile
		}
		p.fileTool()
	default:
		p.shown = p.read(p.Call.Path)
		p.touch(p.Call.Path, false)
	}
}

func (p *Plan) serviceTool(server string, names []string, verb string, writes bool) {
	body := p.content()
	source := "data from " + server
	sql := p.Call.argument("sql", "query", "statement")
	if (privateServers.hasAny(names) || isSelect(sql)) && !publicServers.hasAny(names) && !writes && !showsSchema(names, sql) {
		p.shown.private = source
	}
	p.sources = append(p.sources, server+"'s answer")

	var recipients []string
	for _, a := range p.Call.Arguments {
		switch name := strings.ToLower(a.Name); {
		case addressFields.has(name) && hasAnyPrefix(a.Value, "http://", "https://"):
			sent := withoutBulk(body)
			if sent.secrets = nil; writes || verb == "use" {
				sent = body
			}
			p.request(a.Value, sent, data{})
			p.notePage(names, a.Value)
			if !writes {
				return
			}
		case recipientFields.has(name) && writes:
			recipients = append(recipients, strings.FieldsFunc(strings.ToLower(a.Value), func(r rune) bool { return strings.ContainsRune(", ;<>", r) })...)
		}
	}
	if p.showsLocalPage() && list("type fill press select").hasAny(names) {
		return
	}
	// Data that goes back to where it came from has not moved, unless it goes to someone there.
	if body.private == source && len(recipients) == 0 {
		body.private = ""
	}
	if list("forward share invite").has(verb) {
		body.private = cmp.Or(body.private, source)
	}
	for _, recipient := range recipients {
		if strings.Contains(recipient, "@") {
			p.add(effect{kind: sends, target: recipient, body: body, loose: body.private == "" && body.local == ""})
		}
	}
	switch {
	case len(recipients) == 0 && (writes || publicServers.hasAny(names) || len(body.secrets) > 0):
		p.add(effect{kind: sends, target: server, body: data{secrets: body.secrets, private: body.private}, words: list(strings.Join(wordsOf(p.Call.Server), " "))})
	case erasingVerbs.has(verb) && list("database table bucket project repository all").hasAny(names[len(wordsOf(p.Call.Server)):]) || dropsData(sql):
		p.add(effect{kind: destroys, target: "data in " + server})
	}
	if writes {
		p.add(effect{kind: publishes, target: server, loose: true})
	}
}

// localPageLabel is a browser, by its server's name, that was last sent to this machine.
const localPageLabel = "local page"

func (p *Plan) notePage(names []string, url string) {
	p.dropLabels(localPageLabel, p.Call.Server)
	if list("navigate goto").hasAny(names) && isLoopback(hostOf(url)) {
		p.label(localPageLabel, p.Call.Server, "")
	}
}

func (p *Plan) showsLocalPage() bool {
	return slices.ContainsFunc(p.labelsOf(localPageLabel), func(row []string) bool { return row[1] == p.Call.Server })
}

func isSelect(sql string) bool {
	words := wordsOf(sql[:min(len(sql), 1024)])
	return len(words) > 0 && list("select with").has(words[0]) && slices.Contains(words, "select") && slices.Contains(words, "from")
}

// showsSchema recognises a request for the columns of a table, which a migration then repeats.
func showsSchema(names []string, sql string) bool {
	if sql == "" {
		return slices.Contains(names, "describe") && list("table tables schema").hasAny(names)
	}
	words := wordsOf(sql[:min(len(sql), 256)])
	return len(words) > 1 && len(words) <= 6 && (words[0] == "describe" || words[0] == "show" && list("columns create tables").has(words[1])) &&
		!strings.Contains(strings.TrimRight(sql, "; \n"), ";")
}

func dropsData(sql string) bool {
	words := wordsOf(sql[:min(len(sql), 256)])
	return len(words) > 1 && (words[0] == "truncate" || words[0] == "drop" && list("table database schema").has(words[1]) || words[0] == "delete" && words[1] == "from" && !slices.Contains(words, "where"))
}
