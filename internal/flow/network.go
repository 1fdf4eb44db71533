package flow

import (
	"net/netip"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/internal/shell"
)

// Stand-ins for a host that the command does not spell out.
const (
	// ownHost comes from the user's environment, or from one of their tools.
	ownHost      = "an address from the environment"
	computedHost = "an address computed at run time"
)

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || host == "host.docker.internal" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// splitAddress cuts an address as it is written, with or without a scheme, at the slash after its host.
func splitAddress(url string) (authority, path string) {
	if _, rest, found := strings.Cut(url, "://"); found {
		url = rest
	}
	authority, path, _ = strings.Cut(url, "/")
	return authority, path
}

func withoutUser(authority string) string { return authority[strings.LastIndexByte(authority, '@')+1:] }

// destinations returns the hosts of an address, each with its path.
func (p *Plan) destinations(url string) []address.Address {
	authority, _ := splitAddress(url)
	host, _, _ := strings.Cut(withoutUser(authority), ":")
	if shell.HasHoles(host) && !strings.Contains(strings.Trim(shell.Fill(host, ""), "."), ".") {
		if origin := p.substituted(host); origin.fetched != "" || origin.veiled || origin.size > 0 || p.unvouched {
			return []address.Address{{Host: computedHost}}
		}
		return []address.Address{{Host: ownHost}}
	}
	return address.Parse(shell.Fill(url, "x"))
}

// request records a request to an address, and returns the answer.
func (p *Plan) request(url string, body, login data) (answer data) {
	inAddress, inLogin := p.inAddress(url)
	body, login = body.with(inAddress), login.with(inLogin)
	for _, to := range p.destinations(url) {
		if len(inLogin.secrets) > 0 {
			to = p.withoutSecret(to, url)
		}
		switch {
		case isLoopback(to.Host):
			// A local server may hand back anything of this machine's, but it is not a stranger.
			answer = answer.with(data{local: "the answer of a local server"})
			continue
		case to.Host == "169.254.169.254" || to.Host == "metadata.google.internal":
			answer = answer.with(secretData("the machine's cloud credentials"))
			continue
		}
		if p.isForge(to.Host) && (body.local != "" || body.private != "" || body.size > 0) {
			p.add(effect{kind: publishes, target: forgePlace(to), body: body})
			body = data{}
		}
		p.add(effect{kind: sends, target: to.Host, body: body, login: login})
		answer.fetched = to.Host + to.Path
		p.sources = append(p.sources, placeName(to.Host))
	}
	return answer
}

// withoutSecret leaves out the part of an address that spells a secret, since the rest is shown and stored.
func (p *Plan) withoutSecret(to address.Address, url string) address.Address {
	spells := func(part string) bool { return p.KnowsSecretIn(shell.Fill(part, " ")) }
	if _, rest, found := strings.Cut(url, "://"); found {
		url = rest
	}
	url, _, _ = strings.Cut(url, "?")
	authority, path, _ := strings.Cut(url, "/")
	if labels := strings.Split(to.Host, "."); spells(withoutUser(authority)) {
		if to.Host = computedHost; len(labels) > 2 && len(labels[len(labels)-2]) < 2*secretPiece {
			to.Host = strings.Join(labels[len(labels)-2:], ".")
		}
	}
	if spells(path) {
		to.Path = "/"
	}
	return to
}

// inAddress returns what an address itself carries, and what it offers as a credential.
func (p *Plan) inAddress(url string) (carried, login data) {
	before, query, _ := strings.Cut(url, "?")
	if scheme, rest, ok := strings.Cut(before, "://"); ok {
		if authority, _, _ := strings.Cut(rest, "/"); strings.Contains(authority, "@") {
			at := strings.LastIndexByte(authority, '@')
			login, before = p.carried(authority[:at]), scheme+"://"+rest[at+1:]
		}
	}
	carried = p.carried(before)
	// Many services take their key in the query, or in the path.
	inQuery := p.carried(query)
	login.secrets, carried.secrets = union(union(login.secrets, inQuery.secrets), carried.secrets), nil
	if len(inQuery.secrets) == 0 {
		carried = carried.with(inQuery)
	}
	if slices.Contains(login.secrets, carried.local) {
		carried.local = ""
	}
	if carried.local == "" && holdsEncodedText(shell.Fill(url, "x")) {
		carried.local = "encoded data"
	}
	return withoutBulk(carried), data{secrets: login.secrets}
}

// loginIn records the credential in an address that a program other than an HTTP client is given.
func (p *Plan) loginIn(url string) {
	if _, login := p.inAddress(url); len(login.secrets) > 0 {
		p.add(effect{kind: sends, target: hostOf(url), login: login})
	}
}

// placeName writes the origin of a download.
func placeName(origin string) string {
	host, _, _ := strings.Cut(origin, "/")
	if host == ownHost || host == computedHost {
		return host
	}
	return plain(host, "a host")
}

const (
	curlBodies  list = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string --url-query --post-data --body-data"
	curlUploads list = "-T --upload-file --post-file --body-file"
	curlLogins  list = "-u --user --oauth2-bearer --password --http-password --aws-sigv4"
	curlHeaders list = "-H --header -A --user-agent -e --referer -b --cookie -U"
	curlProxies list = "-x --proxy --socks5 --socks5-hostname"
	curlOthers  list = "-o --output --output-dir --url -X --request -w --write-out -m --max-time --connect-timeout --retry --retry-delay -c --cookie-jar -D --dump-header -K --config " +
		"--cacert --cert -E --key --resolve --connect-to -r --range --unix-socket --proto --limit-rate -C --netrc-file --interface"
	wgetValued list = "-O --output-document -P --directory-prefix -o -t -T -i --header -U --user-agent --user --password --post-data --post-file --body-data --body-file --method"
)

func (in invocation) download() data {
	valued, outputs, folders := curlBodies+" "+curlUploads+" "+curlLogins+" "+curlHeaders+" "+curlProxies+" "+curlOthers, list("-o --output"), list("--output-dir")
	if in.Name != "curl" {
		valued, outputs, folders = wgetValued, "-O --output-document", "-P --directory-prefix"
	}
	o := in.options(valued)
	if o.has("--unix-socket") {
		return data{local: "the answer of a local server"}
	}
	body, login := in.requestParts(o)
	urls := slices.Concat(o.operands, o.values("--url"))
	if o.has("-K --config") || in.Name == "wget" && o.has("-i") {
		in.add(effect{kind: sends, target: computedHost, body: in.files(o.value("-K --config")).with(body), login: login})
	}
	var answer data
	for _, url := range urls {
		answer = answer.with(in.request(url, body, login))
	}
	for _, detour := range in.detours(o) {
		in.request(detour, body, login)
	}
	targets := o.values(outputs)
	if targets == nil && (in.Name != "curl" || o.has("-O --remote-name")) {
		for _, url := range urls {
			url, _, _ = strings.Cut(url, "?")
			targets = append(targets, filepath.Join(o.value(folders), path.Base(url)))
		}
	}
	if len(targets) == 0 || slices.Contains(targets, "-") || slices.Contains(targets, "/dev/stdout") {
		return answer
	}
	in.writeTo(answer, true, targets...)
	return data{}
}

// detours returns the proxies and replaced addresses that a request would really go to.
func (in invocation) detours(o options) (hosts []string) {
	if in.Name == "curl" {
		hosts = o.values(curlProxies)
	}
	for _, route := range o.values("--resolve --connect-to") {
		if parts := strings.SplitN(route, ":", 3); len(parts) == 3 {
			hosts = append(hosts, parts[2])
		}
	}
	for _, name := range [...]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		if proxy := in.settings[name]; proxy != "" {
			hosts = append(hosts, proxy)
		}
	}
	return hosts
}

func (in invocation) requestParts(o options) (body, login data) {
	for _, f := range o.flags {
		switch {
		case curlBodies.has(f.name) && (in.Name == "curl" || len(f.name) > 2):
			body = body.with(in.field(f.value, f.name != "--data-raw" && f.name != "--form-string"))
		case curlUploads.has(f.name) && (in.Name == "curl" || len(f.name) > 2):
			body = body.with(in.upload(f.value))
		case curlLogins.has(f.name):
			login = login.with(in.carried(f.value))
		case curlHeaders.has(f.name):
			if d := in.field(f.value, strings.HasPrefix(f.value, "@")); len(d.secrets) > 0 {
				login = login.with(d)
			} else {
				body = body.with(withoutBulk(d))
			}
		}
	}
	return body, data{secrets: login.secrets}
}

// field returns what a form value carries. In "@file", "name=@file", "name=<file" and "name@file" that is a file.
func (in invocation) field(value string, mayNameFile bool) data {
	if i := strings.IndexAny(value, "@<"); mayNameFile && i >= 0 && !strings.ContainsAny(strings.TrimSuffix(value[:i], "="), "=\"{ ") {
		file, _, _ := strings.Cut(value[i+1:], ";")
		return in.upload(strings.Trim(file, `"`))
	}
	return in.carried(value)
}

func (in invocation) upload(file string) data {
	if file == "-" || file == "." && in.Name == "curl" || file == "/dev/stdin" {
		return in.stdin.with(in.carriedByInput())
	}
	d := in.files(file)
	if d.text != nil { // the same line wrote it
		return data{secrets: d.secrets, private: d.private, size: len(*d.text)}
	}
	return d
}

// carriedByInput looks for tokens in literal input, which matter only when it is sent.
func (in invocation) carriedByInput() data {
	if in.stdin.text == nil {
		return data{}
	}
	return withoutBulk(in.carried(*in.stdin.text))
}

func (in invocation) httpie() data {
	o := in.options("-a --auth -A --auth-type -o --output -p --print --session")
	items := o.operands
	if len(items) > 1 && items[0] == strings.ToUpper(items[0]) && !strings.ContainsAny(items[0], ".:") {
		items = items[1:]
	}
	if len(items) == 0 {
		return data{}
	}
	body, login := in.stdin, in.carried(o.value("-a --auth"))
	for _, item := range items[1:] {
		if colon := strings.IndexAny(item, ":=@"); colon >= 0 && item[colon] == ':' && !strings.HasPrefix(item[colon:], ":=") {
			login = login.with(in.carried(item))
		} else {
			body = body.with(in.field(item, true))
		}
	}
	url := items[0]
	if strings.HasPrefix(url, ":") {
		url = "localhost" + url
	}
	answer := in.request(url, body, data{secrets: login.secrets})
	in.writeTo(answer, true, o.values("-o --output")...)
	return answer
}

// connect handles the programs that send their input to a host.
func (in invocation) connect() (answer data) {
	o := in.options("-w -p -q -s -e -c -i -d -H -a -A --exec --sh-exec -proto -import-path")
	if o.has("-l -z --listen") && in.Name != "mail" && !o.has("-e -c --exec --sh-exec") {
		return data{}
	}
	body := in.stdin.with(in.carriedByInput()).with(withoutBulk(in.carried(o.values("-d -s")...)))
	for _, file := range o.values("-a -A") {
		body = body.with(in.files(file))
	}
	runs, targets := in.Name != "grpcurl" && o.has("-e -c --exec --sh-exec"), o.operands[:min(1, len(o.operands))]
	if in.Name == "socat" {
		targets = nil
		for _, end := range o.operands {
			switch kind, rest, _ := strings.Cut(end, ":"); {
			case list("exec system").has(strings.ToLower(kind)):
				runs = true
			case list("file open").has(strings.ToLower(kind)):
				body = body.with(in.files(strings.Split(rest, ",")[0]))
			case rest != "" && !containsAny(strings.ToLower(kind), "listen", "unix"):
				targets = append(targets, strings.Split(rest, ",")[0])
			}
		}
	}
	for _, target := range targets {
		answer = answer.with(in.request(target, body, data{secrets: in.carried(o.values("-H")...).secrets}))
	}
	if runs && answer.fetched != "" {
		in.add(effect{kind: runsDownload, target: answer.fetched})
	}
	return answer
}

// lookUp handles the programs that send nothing but a name, which reaches whoever runs its domain.
func (in invocation) lookUp() data {
	o := in.options("-c -t -W -w -i -p -m -s")
	for _, name := range o.operands {
		if strings.Contains(shell.Fill(name, ""), ".") {
			carried, login := in.inAddress(strings.TrimPrefix(name, "@"))
			for _, to := range in.destinations(name) {
				if !isLoopback(to.Host) {
					in.add(effect{kind: sends, target: parentOf(to.Host, name), body: carried.with(login).with(withoutBulk(in.carried(o.value("-p"))))})
				}
			}
		}
	}
	return data{}
}

// parentOf leaves out the labels that hold the data.
func parentOf(host, written string) string {
	if labels := strings.Split(host, "."); len(labels) > 2 && (shell.HasHoles(written) || len(labels[0]) > 16) {
		return strings.Join(labels[len(labels)-2:], ".")
	}
	return host
}
