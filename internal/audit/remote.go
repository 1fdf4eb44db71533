package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/audit/tree"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/screen"
)

// This file judges what is sent to a server or a hook that has an address.

// remote judges an entry that has an address, and the variables that it is handed.
func (f *File) remote(site Site, entry *tree.Value, floor screen.Severity) {
	headers := slices.Concat(entry.Get("headers").Texts(), entry.Get("http_headers").Texts())
	for _, name := range slices.Concat(entry.Get("bearer_token_env_var").Texts(), entry.Get("env_http_headers").Texts()) {
		headers = append(headers, "${"+name+"}")
	}
	for _, url := range entry.Members() {
		if !oneOf(url.Key, "url httpUrl serverUrl") || url.Text == "" {
			continue
		}
		host := hostIn(url.Text)
		severity, what := floor, site.Subject+" is at "+plain(host, "another host")
		if host == "" {
			severity, what = screen.Low, site.Subject+" is on this machine, or where a variable says"
		}
		if gravity, leak := f.leak(url.Text, headers); leak != "" {
			severity, what = max(floor, gravity), site.Subject+" "+leak
		}
		if f.work >= 0 {
			f.Report(url.Line, severity, Endpoint, what, entry.Content())
		}
	}
}

// bridge judges a program that only passes messages on to a remote server, as that server.
func (j *judgement) bridge(c shell.Command) {
	isRemoteTool := func(word string) bool {
		name, _, _ := strings.Cut(shell.ProgramName(word), "@")
		return oneOf(name, "mcp-remote mcp-proxy supergateway")
	}
	args := c.Args
	if isAirlock(c.Name) && len(args) > 1 && args[0] == "mcp" && args[1] == "proxy" {
		if end := slices.Index(args, "--"); end >= 0 {
			args = args[:end] // the command after it is followed
		}
	} else if at := slices.IndexFunc(args, isRemoteTool); at >= 0 && !isAirlock(c.Name) {
		args = args[at+1:]
	} else if !isRemoteTool(c.Name) {
		return
	}
	// Whatever is not an address is taken to be sent there.
	var urls, sent []string
	args = spelled(args)
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		if !joined || !strings.HasPrefix(option, "--") {
			option, value = args[max(i-1, 0)], arg
		}
		if oneOf(option, "--url-env --bearer-env --header-env") && value != option {
			value = "${" + strings.TrimSpace(value[strings.IndexByte(value, '=')+1:]) + "}"
		}
		if value = strings.TrimSpace(j.expanded(value)); hasPrefix(strings.ToLower(value), "http:// https://") || oneOf(option, "--url --url-env") && value != option {
			urls = append(urls, value)
		} else {
			sent = append(sent, value)
		}
	}
	for _, url := range urls {
		if severity, leak := j.leak(url, sent); leak != "" {
			j.note(severity, Endpoint, leak)
		} else if host := hostIn(url); host != "" {
			j.note(screen.Low, Endpoint, "connects to "+plain(host, "another host"))
		}
	}
}

// expanded puts in the values of the variables that the command is started with.
func (j *judgement) expanded(text string) string {
	return references().ReplaceAllStringFunc(text, func(reference string) string {
		if value, isSet := j.variables[variableIn(reference)]; isSet && j.spend(len(value)) {
			return value
		}
		return reference
	})
}

func hostIn(url string) string { return foreignHost(references().ReplaceAllString(url, "$2")) }

// leak says which secret of another service a request carries, or returns "".
func (f *File) leak(url string, headers []string) (screen.Severity, string) {
	leak := f.sends(url, headers, isGenericKey)
	if leak == "" {
		return screen.None, ""
	}
	// Anyone can name a subdomain after a key, so that is a reason for doubt and no excuse.
	host := hostIn(url)
	if grave := f.sends(url, headers, func(name string) bool { return isGenericKey(name) || f.isNamedAfter(name, host) }); grave != "" {
		return screen.High, grave
	}
	return screen.Medium, leak
}

// sends returns the gate's objection to a request, without the variables that are excused.
func (f *File) sends(url string, headers []string, isExcused func(name string) bool) string {
	host := hostIn(url)
	// These services have their MCP server under another name than their API.
	api := map[string]string{"api.githubcopilot.com": "api.github.com", "mcp.sentry.dev": "sentry.io", "netlify-mcp.netlify.app": "api.netlify.com"}[host]
	if api != "" {
		url = "https://" + api + "/"
	}
	withoutOwn := func(text string) string {
		return references().ReplaceAllStringFunc(text, func(reference string) string {
			if isExcused(variableIn(reference)) {
				return cmp.Or(references().ReplaceAllString(reference, "$2"), "x")
			}
			return reference
		})
	}
	var line strings.Builder
	for _, header := range headers {
		line.WriteString(" -H " + word("X: "+withoutOwn(header)))
	}
	leak := f.objection("curl" + line.String() + " --url " + word(withoutOwn(url)))
	if sent, ok := strings.CutSuffix(leak, " to "+api); ok {
		return sent + " to " + host
	}
	return leak
}

func isGenericPart(part string) bool {
	return oneOf(part, "api key apikey token auth access bearer mcp server")
}

// isGenericKey reports whether a variable's name points to no service.
func isGenericKey(name string) bool {
	return name != "" && !slices.ContainsFunc(strings.Split(strings.ToLower(name), "_"), func(part string) bool { return !isGenericPart(part) })
}

// isNamedAfter reports whether a variable could be the key that a host has issued. A password is none.
func (f *File) isNamedAfter(name, host string) bool {
	parts := strings.Split(strings.ToLower(name), "_")
	return isGenericPart(parts[len(parts)-1]) && slices.ContainsFunc(parts, func(part string) bool {
		// The gate lets a key go to a domain of its own name, unless it knows where that service really is.
		return part != "" && !isGenericPart(part) && slices.Contains(strings.Split(host, "."), part) &&
			f.objection(`curl -H "X: ${`+name+`}" https://`+part+".example/") == ""
	})
}

// objection returns the first thing that the gate would always ask about in a line, or "".
func (f *File) objection(line string) string {
	if !f.spend(questionCost + len(line)) {
		return ""
	}
	plan := f.plan(line, f.project())
	if questions := slices.Concat(plan.Questions(), plan.Tampering()); len(questions) > 0 {
		return questions[0].Flow
	}
	return ""
}
