package demo

import (
	"errors"
	"net/http"
	"net/url"
	"os"
)

// cutOffNetwork gives all of this process's HTTP clients a proxy at which nothing can listen. Loopback never goes
// through a proxy. Package http reads the variables only once, so they are put back for the sake of the browser.
func cutOffNetwork() (err error) {
	const nowhere = "http://127.0.0.1:0"
	var restores []func() error
	for name, value := range map[string]string{"HTTP_PROXY": nowhere, "HTTPS_PROXY": nowhere, "NO_PROXY": "localhost"} {
		if before, wasSet := os.LookupEnv(name); wasSet {
			restores = append(restores, func() error { return os.Setenv(name, before) })
		} else {
			restores = append(restores, func() error { return os.Unsetenv(name) })
		}
		err = errors.Join(err, os.Setenv(name, value))
	}
	isCutOff := func() bool {
		proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: "forge.example"}})
		return proxy != nil && proxy.String() == nowhere
	}
	isCutOff()
	for _, restore := range restores {
		err = errors.Join(err, restore())
	}
	if !isCutOff() {
		return errors.New("the demo could not cut itself off from the network\nhint: this is a fault in airlock, so please report it")
	}
	return err
}
