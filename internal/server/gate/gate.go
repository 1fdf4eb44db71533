// Package gate decides who a request to the server comes from, and how often they may ask.
//
// Start with [New] and [Gate.Admit], behind [Protect]. Without an identity there is no access.
package gate

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

const sessionCookie = "airlock_session"

// ErrNoIdentity is returned for a request without a valid key or session.
var ErrNoIdentity = errors.New("the request has no valid key or session\nhint: make a key with `airlock token create`, and send it as `Authorization: Bearer KEY`")

// A Gate is safe for concurrent use.
type Gate struct {
	store *store.Store
	// isSecure is true if people reach the server over https.
	isSecure bool
	limits   limits
}

// New returns the gate of a server whose public address may be empty.
func New(s *store.Store, publicURL string) *Gate {
	return &Gate{store: s, isSecure: strings.HasPrefix(strings.ToLower(publicURL), "https:")}
}

// Admit returns the caller, [ErrNoIdentity] or a [TooOften]. Strangers have a limit of their own, so they cannot use up anyone's.
func (g *Gate) Admit(r *http.Request, class Class) (store.Credential, error) {
	who, err := g.identify(r)
	if errors.Is(err, store.ErrNotFound) {
		if err := g.limits.take(g.addressOf(r), stranger); err != nil {
			return who, err
		}
		return who, ErrNoIdentity
	} else if err != nil {
		return who, err
	}
	return who, g.limits.take(who.ID, class)
}

// AdmitSignIn returns a [TooOften] for an address that has had the forge asked too often. It is counted apart from
// strangers' other requests, because many people may have one address.
func (g *Gate) AdmitSignIn(r *http.Request) error { return g.limits.take(g.addressOf(r), signIn) }

// addressOf tells apart those who come through a proxy. The server has no TLS, so over https there is one: a peer on the
// local network is believed about the last address in X-Forwarded-For, which is the one that a proxy adds.
func (g *Gate) addressOf(r *http.Request) string {
	address := parseAddress(r.RemoteAddr)
	if g.isSecure && (address.IsLoopback() || address.IsPrivate()) {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		address = cmp.Or(parseAddress(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])), address)
	}
	if address.Is6() {
		const oneSubscriber = 64
		return netip.PrefixFrom(address, oneSubscriber).Masked().String()
	}
	return address.String()
}

// parseAddress takes one with or without a port, and returns the zero value for anything else.
func parseAddress(text string) netip.Addr {
	withPort, _ := netip.ParseAddrPort(text)
	plain, _ := netip.ParseAddr(text)
	return cmp.Or(withPort.Addr(), plain).Unmap()
}

// Cookie returns one that no script can read and, over https, no neighbouring host can set.
func (g *Gate) Cookie(name, value string) *http.Cookie {
	if g.isSecure {
		name = "__Host-" + name
	}
	return &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true, Secure: g.isSecure, SameSite: http.SameSiteStrictMode}
}

// identify takes a key only from a header and a session only from a cookie, so that neither can stand for the other.
func (g *Gate) identify(r *http.Request) (store.Credential, error) {
	if scheme, key, ok := strings.Cut(r.Header.Get("Authorization"), " "); ok && strings.EqualFold(scheme, "Bearer") {
		return g.store.Identify(r.Context(), store.Key, secret.NewValue(strings.TrimSpace(key)))
	}
	if cookie, err := r.Cookie(g.Cookie(sessionCookie, "").Name); err == nil {
		return g.store.Identify(r.Context(), store.Session, secret.NewValue(cookie.Value))
	}
	return store.Credential{}, store.ErrNotFound
}

// FollowLink gives a browser the session that a one-time code is for.
func (g *Gate) FollowLink(w http.ResponseWriter, r *http.Request, code secret.Value) (store.Credential, error) {
	who, session, err := desk.SignIn(r.Context(), g.store, code)
	if err != nil {
		return who, cmp.Or(g.limits.take(g.addressOf(r), stranger), err)
	}
	g.Remember(w, session, who.Expires)
	return who, nil
}

// Remember gives a browser its session. A zero value takes it away.
func (g *Gate) Remember(w http.ResponseWriter, session secret.Value, expires time.Time) {
	cookie := g.Cookie(sessionCookie, session.Expose())
	if cookie.Expires = expires; session.IsZero() {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
