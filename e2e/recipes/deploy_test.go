//go:build e2e && linux

package recipes

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
)

func buildAirlock(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "airlock")
	if output, status := run(t, root, os.Environ(), "go", "build", "-o", path, "./cmd/airlock"); status != 0 {
		t.Fatal(output)
	}
	return path
}

func TestTheImagesHealthCheckFollowsTheServer(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	_ = free.Close()
	dockerfile := strings.NewReplacer(`":8080"`, `"127.0.0.1:`+port+`"`, "8080", port).Replace(read(t, root+"Dockerfile"))
	argsAfter := func(start string) (args []string) {
		t.Helper()
		found := regexp.MustCompile(start + `CMD (\[.*)`).FindStringSubmatch(dockerfile)
		if found == nil || json.Unmarshal([]byte(found[1]), &args) != nil {
			t.Fatalf("no list of arguments follows %s", start)
		}
		return args
	}
	check := argsAfter(`HEALTHCHECK.*\\\n *`)

	server := exec.CommandContext(t.Context(), buildAirlock(t), argsAfter(`\n`)...)
	server.Dir, server.Env = "/", []string{"HOME=" + t.TempDir()}
	log, err := server.StderrPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("the server did not start", err)
	}
	if first, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(first, "listening") {
		t.Fatal(first)
	}
	if output, status := run(t, "/", nil, check[0], check[1:]...); status != 0 {
		t.Errorf("while it serves: status %d\n%s", status, output)
	}
	if _ = server.Process.Signal(syscall.SIGTERM); server.Wait() != nil {
		t.Errorf("after SIGTERM: %s", server.ProcessState)
	}
	// Docker reserves the other statuses.
	if _, status := run(t, "/", nil, check[0], check[1:]...); status != 1 {
		t.Errorf("after it has stopped: status %d", status)
	}
}
