package gate_test

import (
	"net/http"
	"testing"

	"github.com/airlock/airlock/internal/server/gate"
)

func TestAFloodUsesUpOnlyItsOwnSignIns(t *testing.T) {
	const https, proxy, flooder, other = "https://bot.example", "127.0.0.1:9", "192.0.2.1", "192.0.2.2"
	for name, tt := range map[string]struct {
		url, peer, flood, next string
		isAdmitted             bool
	}{
		"someone else behind the proxy": {https, proxy, flooder, other, true},
		"a proxy that gives ports":      {https, "10.0.0.1:9", flooder + ":1", other + ":1", true},
		"another port":                  {https, proxy, flooder + ":1", flooder + ":2", false},
		"a hop of the flooder's own":    {https, proxy, flooder, other + ", " + flooder, false},
		"the same IPv6 network":         {https, proxy, "2001:db8::1", "2001:db8::2", false},
		"no addresses":                  {https, proxy, "a", "b", false},
		"a peer from outside":           {https, "198.51.100.1:9", flooder, other, false},
		"no proxy":                      {"http://bot.example", proxy, flooder, other, false},
	} {
		g := gate.New(nil, tt.url)
		admits := func(hops string) bool {
			return g.AdmitSignIn(&http.Request{RemoteAddr: tt.peer, Header: http.Header{"X-Forwarded-For": {hops}}}) == nil
		}
		for range 100 {
			admits(tt.flood)
		}
		if got := admits(tt.next); got != tt.isAdmitted {
			t.Errorf("%s: admitted is %t", name, got)
		}
	}
}
