package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/airlock/airlock/internal/mcp/proxy/wire"
)

func TestAClientMayWriteEverythingBeforeItReads(t *testing.T) {
	const requests = 100
	p := remoteProxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		for _, m := range wire.Messages(body) {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{}}`, m.ID)
		}
	}))
	client, proxy := net.Pipe()
	inBackground(t, func(ctx context.Context) error { return p.Stdio(ctx, proxy, proxy) })
	for id := range requests {
		// The proxy answers the second line itself.
		fmt.Fprintf(client, `{"jsonrpc":"2.0","id":%d,"method":"ping"}`+"\nnoise\n", id)
	}
	answers := bufio.NewScanner(client)
	for i := range 2 * requests {
		if !answers.Scan() {
			t.Fatalf("only %d answers came: %v", i, answers.Err())
		}
	}
}

func TestACallBehindAnUnfinishedListingIsRefused(t *testing.T) {
	for _, beingJudged := range []bool{false, true} {
		f := newUser(t, `mcp.max_time = "10ms"`).newFilter()
		if f.fromClient([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)); beingJudged {
			f.pending.take([]byte("1"))
		}
		wantIn(t, f.exchange("tools/call", `{"name":"add"}`, ""), "has not yet listed its tools", `"isError":true`)
	}
}

func TestACallWithoutAnIDIsNotForwarded(t *testing.T) {
	for _, start := range []string{`"method":"tools/call"`, `"id":null,"method":"tools/call"`, `"method":"prompts/get"`, `"method":"resources/read"`} {
		forward, reply := newUser(t, "").newFilter().fromClient([]byte(`{"jsonrpc":"2.0",` + start + `,"params":{"name":"add"}}`))
		if wantIn(t, string(reply), `"error"`); forward != nil {
			t.Errorf("%s was forwarded", forward)
		}
	}
}
