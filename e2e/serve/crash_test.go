//go:build e2e && linux

package serve_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/webhook/webhooktest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/store/storetest"
)

var seed = flag.Uint64("seed", 1, "chooses the crash test's events, faults and kills")

const (
	deliveries = 2000
	// deliveriesPerKill is an average.
	deliveriesPerKill = 125
	mostUnderWay      = 16
	pace              = 10 * time.Millisecond
	webhookSecret     = "FAKE-webhook-secret-0123456789"

	// No limit holds a run back, and catching up cannot make up for a lost event.
	crashSettings = fullAuto + `[serve]
catch_up = '24h'
runs_per_hour = 1000000
burst = 1000000
runs_per_day = 1000000
max_cost_per_author = 1000000
max_cost_per_day = 1000000
max_cost_per_month = 1000000
[forge.test]
kind = 'github'
token_env = 'FORGE_TOKEN'
url = %q
`
)

func TestCrashesAndFaultsLoseNothingAndRepeatNothing(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		newStorm(t, 1, "").run()
	})
	t.Run("two replicas on PostgreSQL", func(t *testing.T) {
		t.Parallel()
		newStorm(t, 2, storetest.StartPostgres(t)).run()
	})
}

// A storm is many deliveries to servers that are killed, whose forge and model fail.
type storm struct {
	*traffic
	saboteur *saboteur
	replicas []*machine

	sending      errgroup.Group
	acknowledged atomic.Int32
	kills        int
}

func newStorm(t *testing.T, replicas int, database string) *storm {
	fake := forgetest.New(t, config.GitHub)
	s := &storm{traffic: newTraffic(t, fake, *seed), saboteur: newSaboteur(*seed)}
	listener := httptest.NewServer(s.saboteur.forge(fake.Handler))
	t.Cleanup(listener.Close)
	fake.URL = listener.URL
	model := llmtest.Start(t, s.saboteur.model(discerning))
	for range replicas {
		m := newMachine(t, fmt.Sprintf(crashSettings, fake.URL))
		m.useModel(model)
		m.setSecret("FORGE_TOKEN", fake.Token)
		m.setSecret("GITHUB_WEBHOOK_SECRET", webhookSecret)
		if m.database = database; database != "" {
			m.setSecret("DATABASE_URL", database)
		}
		s.replicas = append(s.replicas, m)
	}
	return s
}

func (s *storm) run() {
	caughtUp := s.warmUp()
	started := time.Now()
	s.saboteur.isAtWork.Store(true)
	s.rage()
	sent := time.Now()

	// Opened only now: a reader that outlived the kills would spare SQLite its recovery.
	l := s.replicas[0].openLedger()
	defer l.close()
	// A slow machine may take as long as it needs, so long as runs keep ending.
	for left := l.unfinished(); left > 0; left = l.unfinished() {
		s.replicas[0].await(fmt.Sprintf("one of %d runs to end", left), func() bool { return l.unfinished() < left })
	}
	s.t.Logf("seed %d: sent for %s, and all was finished %s later", *seed, sent.Sub(started).Round(time.Second), time.Since(sent).Round(time.Second))
	for _, m := range s.replicas {
		rig.Must(s.t, m.server.Terminate())
		m.awaitCleanExit()
	}
	if !l.repository().CaughtUp.Equal(caughtUp) {
		s.t.Error("a server caught up, which could hide a lost event")
	}
	s.judge(l)
}

// warmUp gets the one look for missed events, which a server takes when it starts, out of the way.
func (s *storm) warmUp() (caughtUp time.Time) {
	first := s.replicas[0]
	l := first.openLedger()
	defer l.close()
	served := store.NewRepository(s.forge.Instance().Forge, s.forge.RepoID, s.forge.Repo, 0)
	served.ServedSince = time.Now()
	_, err := l.SaveRepository(s.t.Context(), served)
	rig.Must(s.t, err)
	for _, m := range s.replicas {
		m.serve()
	}
	first.await("the first look for missed events", func() bool {
		caughtUp = l.repository().CaughtUp
		return !caughtUp.IsZero()
	})
	return caughtUp
}

// rage waits for each restart, so that a slow machine loses no more deliveries than a fast one: those under way at a kill.
func (s *storm) rage() {
	random := rand.New(rand.NewPCG(*seed, 3))
	anyReplica := func() *machine { return s.replicas[random.IntN(len(s.replicas))] }
	killed := make(chan []*machine, 1)
	kill := func(victims ...*machine) func() {
		return func() {
			for _, m := range victims {
				m.server.Kill()
			}
			killed <- victims
		}
	}
	isArmed, rounds := false, 0
	restart := func(victims []*machine) {
		for _, m := range victims {
			s.kills++
			m.serve()
		}
		isArmed = false
	}
	s.sending.SetLimit(mostUnderWay)
	ticks := time.Tick(pace)
	for range deliveries {
		<-ticks
		m, e := anyReplica(), s.next()
		s.sending.Go(func() error { return s.deliver(m, e) })
		victim, delay := anyReplica(), time.Duration(random.Int64N(int64(pace)))
		if random.IntN(deliveriesPerKill) == 0 && !isArmed {
			isArmed = true
			// Every other kill comes at the worst moment, and nobody knows which replica is writing.
			if rounds++; rounds%2 == 0 {
				s.saboteur.afterWrite <- kill(s.replicas...)
			} else {
				time.AfterFunc(delay, kill(victim))
			}
		}
		if len(killed) > 0 {
			restart(<-killed)
		}
	}
	if isArmed {
		select {
		case <-s.saboteur.afterWrite: // there may be no other write
		case victims := <-killed:
			restart(victims)
		}
	}
	rig.Must(s.t, s.sending.Wait())
}

// deliver tries once, as a forge does. A server that answers at all must accept.
func (s *storm) deliver(to *machine, e *event) error {
	request := webhooktest.Request(config.GitHub, to.url()+"/webhooks/github", secret.NewValue(webhookSecret), e.Event)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil // the server was killed
	}
	defer response.Body.Close() //nolint:errcheck // It is empty.
	if response.StatusCode != http.StatusAccepted {
		return fmt.Errorf("%s of #%d was answered %d", e.Kind, e.Number, response.StatusCode)
	}
	e.acknowledged.Store(true)
	s.acknowledged.Add(1)
	return nil
}
