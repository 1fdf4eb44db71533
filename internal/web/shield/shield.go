// Package shield keeps other sites away from airlock's pages and API.
//
// Start with [Harden] around everything, and [Protect] around all that a browser is meant to reach.
package shield

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// MaxBody is the size of the largest request that is no webhook.
const MaxBody = 256 << 10

// The refusals of [Protect].
var (
	ErrWrongHost   = errors.New("this server is not known by that host name\nhint: set serve.url to its public address")
	ErrCrossOrigin = errors.New("pages of other sites may not use this server")
)

// Harden sets the headers that every answer has. A page may then loosen the content security policy for itself.
func Harden(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, header := range [...][2]string{
			{"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"}, {"X-Content-Type-Options", "nosniff"}, {"X-Frame-Options", "DENY"},
			{"Cache-Control", "no-store"}, {"Referrer-Policy", "same-origin"}, {"Cross-Origin-Resource-Policy", "same-origin"}, {"Cross-Origin-Opener-Policy", "same-origin"},
		} {
			w.Header().Set(header[0], header[1])
		}
		next.ServeHTTP(w, r)
	})
}

// Protect keeps out what a page of another site could make a browser send, and bodies past [MaxBody].
func Protect(publicURL string, refuse func(http.ResponseWriter, *http.Request, error), next http.Handler) http.Handler {
	public, err := url.Parse(publicURL)
	if err != nil {
		public = &url.URL{}
	}
	writes := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if public.Scheme == "https" {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		switch {
		case !isOwnHost(r.Host, public):
			refuse(w, r, ErrWrongHost)
		case !isOwnOrigin(r, public) || r.Header.Get("Sec-Fetch-Site") != "" && writes.Check(r) != nil:
			refuse(w, r, ErrCrossOrigin)
		case r.ContentLength > MaxBody:
			refuse(w, r, &http.MaxBytesError{Limit: MaxBody})
		default:
			r.Body = http.MaxBytesReader(w, r.Body, MaxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost refuses the names that a stranger could point at this machine. An address, or a container's name without a dot, is none.
func isOwnHost(hostPort string, public *url.URL) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || !strings.Contains(host, ".") || strings.EqualFold(host, public.Hostname())
}

func isOwnOrigin(r *http.Request, public *url.URL) bool {
	header := r.Header.Get("Origin")
	origin, err := url.Parse(header)
	return header == "" || err == nil && origin.Host != "" && (strings.EqualFold(origin.Host, r.Host) || strings.EqualFold(origin.Host, public.Host))
}
