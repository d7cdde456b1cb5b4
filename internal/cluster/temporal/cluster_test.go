package temporal_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"folearn/internal/pgtest"
)

const (
	noisyGraph = "gen regular -n 300 --degree 3 --colours 0 --examples 200 --noise 0.3 -o g.folx"
	longFit    = "fit g.folx --exact --logic focn --params 3 --json"
	// shortHistories makes a few dozen shards fill a history.
	shortHistories = "--dynamic-config-value=limit.historyCount.suggestContinueAsNew=60"
)

func TestClusterAgreesWithOneMachine(t *testing.T) {
	t.Parallel()
	r := newRig(t, shortHistories)
	r.local(noisyGraph)
	r.worker("--root .")
	r.worker("--root . --jobs 2")
	for name, line := range map[string]string{
		"search":     "fit examples/grandparent --test examples/grandparent/test.pl --top 3",
		"folds":      "fit examples/shop --target Customer.churned --folds 3 --cost 1:2 --seed 5",
		"labels":     "fit examples/shop --target Ticket.topic --folds 2",
		"exact":      "fit g.folx --exact --params 2 --folds 2 --define far(x):=!E(x,x)",
		"epsilon":    "fit g.folx --epsilon 0.01 --logic focn --params 2",
		"template":   "fit g.folx --template E(x1,y1)|E(x1,y2)|E(x1,y3)",
		"many folds": "fit g.folx --exact --rank 0 --folds 24",
	} {
		t.Run(name, func(t *testing.T) {
			r := r.in(t)
			r.same(r.spread(line+" --json --shard 10ms"), r.local(line+" --json"))
		})
	}
	t.Run("bench", func(t *testing.T) {
		r := r.in(t)
		for _, line := range []string{"bench tasks examples/grandparent --json -- --rank 1",
			"bench scale --values 300,600 --learners search,exact-focn --repeat 1 --examples 50 --json"} {
			r.same(r.spread(line), r.local(line))
		}
	})
	t.Run("broken task", func(t *testing.T) {
		r, task := r.in(t), filepath.Join(r.root, "broken")
		if err := os.CopyFS(task,
			fstest.MapFS{"bk.pl": {Data: []byte("p(a) secret.\n")}, "exs.pl": {Data: []byte("pos(f(a)).\n")}}); err != nil {
			t.Fatal(err)
		}
		output, err := r.command("folearn-cluster", "bench tasks broken").CombinedOutput()
		if err == nil || !strings.Contains(string(output), "broken failed") || strings.Contains(string(output), "secret") {
			t.Errorf("got %v and\n%s", err, output)
		}
	})
	t.Run("outputs", func(t *testing.T) {
		r := r.in(t)
		run := r.spread("fit examples/grandparent --detach")
		elsewhere := r.command("folearn-cluster", "attach -o model.json "+run)
		elsewhere.Dir = t.TempDir()
		if got, want := r.output(elsewhere), r.local("fit examples/grandparent"); got != want {
			t.Errorf("attach prints\n%s\nand not\n%s", got, want)
		}
		r.local("predict " + filepath.Join(elsewhere.Dir, "model.json") + " examples/grandparent")
		if list := r.spread("runs"); !strings.Contains(list, run) {
			t.Errorf("%s is not among\n%s", run, list)
		}
	})
	for _, how := range []string{"cancel", "timeout"} {
		t.Run(how, func(t *testing.T) {
			r, line := r.in(t), "fit g.folx --exact --logic focn --params 6 --shard 100ms --detach"
			run := r.spread(line + map[string]string{"timeout": " --timeout 3s --folds 15 --shard 4s"}[how])
			if how == "cancel" {
				r.untilMore(run, 5)
				r.spread("cancel " + run)
			}
			if got := decode(r.spread("attach --json " + run)); got["complete"] != false ||
				got["floor"].(float64) >= got["errors"].(float64) {
				t.Errorf("a run that was cut short gives %v", got)
			}
		})
	}
}

func TestKillingLosesOnlyTheShardsInFlight(t *testing.T) {
	t.Parallel()
	r := newRig(t, append(onDisk(t), shortHistories)...)
	// The job must outlast all the killing. It takes two seconds of one core, and so some 70 shards.
	r.local("gen regular -n 400 --degree 3 --colours 0 --examples 300 --noise 0.3 -o g.folx")
	run := r.spread(longFit + " --shard 25ms --detach")
	client := r.background(r.command("folearn-cluster", longFit+" --shard 25ms")) // the same job joins the run
	victim := r.worker("--root .")
	r.worker("--root .")

	r.untilMore(run, 3)
	client.kill()
	attached := r.start(r.command("folearn-cluster", "attach --json "+run))
	r.untilMore(run, 3)
	victim.kill()
	r.worker("--root .")
	r.untilMore(run, 3)
	r.server.kill()
	alone := r.start(r.command("folearn", longFit)) // while the workers find the server again
	r.startServer()
	r.untilMore(run, 1)
	r.same(attached(), alone())

	repeated, inputs, workers := 0, map[string]bool{}, map[string]bool{}
	for _, task := range r.tasks(run, 0) {
		if inputs[task.input] {
			t.Errorf("a shard that had ended was done again: %s", task.input)
		}
		repeated, inputs[task.input], workers[task.worker] = repeated+min(1, task.attempts-1), true, true
	}
	// A worker holds one shard, and may be handed another as it reports that one.
	if histories := len(r.histories(run, 0)); repeated > 2*3 || len(workers) < 2 || histories < 2 {
		t.Errorf("%d of %d shards were repeated, by %d workers in %d histories", repeated, len(inputs),
			len(workers), histories)
	}
}

func TestWorkersKeepToTheirRoots(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.local(noisyGraph)
	copies := r.in(t)
	copies.root = t.TempDir()
	copies.local("examples")
	copies.local(noisyGraph + " --seed 1")
	must(0, os.Symlink(filepath.Join(r.root, "g.folx"), filepath.Join(copies.root, "link.folx")))
	must(0, os.Symlink("g.folx", filepath.Join(r.root, "link.folx")))
	must(0,
		os.Symlink(filepath.Join(r.root, "g.test.csv"), filepath.Join(copies.root, "examples", "common-friend", "more.csv")))
	must(0, os.WriteFile(filepath.Join(copies.root, "g.train.csv"), []byte("x1,label\nprivate,true\n"), 0o600))
	copies.worker("--root .")

	const elsewhere = "fit examples/shop --target Customer.churned --json"
	r.same(r.spread(elsewhere), r.local(elsewhere))
	for line, why := range map[string]string{
		"fit g.folx":                                      "fingerprints differ",
		"fit " + filepath.Join(r.root, "g.folx"):          "not under its --root",
		"fit ../" + filepath.Base(r.root) + "/g.folx":     "not under its --root",
		"fit link.folx":                                   "links out of it",
		"fit examples/common-friend":                      "links out of it",
		"fit g.folx g.train.csv":                          "its own output says why",
		"fit - g.train.csv":                               "workers cannot read",
		"bench tasks examples/grandparent --peer true~{}": "--allow-peers",
		"bench tasks examples/grandparent -- -o x":        "cannot name a file",
		"bench tasks examples/grandparent -- --define @x": "cannot name a file",
		"attach fit-0":                                    "there is no run",
	} {
		r.refuses(r.command("folearn-cluster", line), why)
	}

	t.Run("postgres", func(t *testing.T) {
		r, db := r.in(t), pgtest.Start(t)
		db.Exec(t, `CREATE TABLE account (id int PRIMARY KEY, plan text, closed boolean);
			INSERT INTO account SELECT i, 'plan' || i % 3, i % 3 = 0 FROM generate_series(1, 300) i`)
		line := "fit " + db.Address + " --target account.closed --folds 2 --json"
		r.refuses(r.command("folearn-cluster", line), "no --root of it is the database")
		r.worker("--task-queue db --root " + db.Address)
		r.same(r.spread(line+" --task-queue db"), r.local(line))
		run := r.spread(line + " --task-queue db --detach")
		r.untilMore(run, 1-len(r.tasks(run, 0)))
		if all := fmt.Sprint(r.histories(run, 0)); strings.Contains(all, pgtest.Password) ||
			!strings.Contains(all, "account.closed") {
			t.Errorf("the history has the password, or lacks the flags:\n%s", all)
		}
	})

	t.Run("tls", func(t *testing.T) {
		r := r.in(t)
		address, authority := behindTLS(t, r.address)
		r.refuses(r.command("folearn-cluster", "runs --address "+address), "cannot use Temporal")
		trusting := r.command("folearn-cluster", "runs --address "+address)
		trusting.Env = append(trusting.Env, "TEMPORAL_TLS_SERVER_CA_CERT_PATH="+authority)
		if list := r.output(trusting); !slices.Contains(strings.Fields(list), "failed") {
			t.Errorf("the runs are\n%s", list)
		}
	})
}

// behindTLS relays to a server that has no TLS of its own. It returns its address and the file of its certificate.
func behindTLS(t *testing.T, server string) (address, certificate string) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	certificate = filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		0o600))
	listener := must(tls.Listen("tcp", "127.0.0.1:0",
		&tls.Config{Certificates: donor.TLS.Certificates, NextProtos: []string{"h2"}}))
	t.Cleanup(func() { listener.Close() })
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // until either side hangs up
		to.Close()
	}
	go func() {
		for outer, err := listener.Accept(); err == nil; outer, err = listener.Accept() {
			if inner, err := net.Dial("tcp", server); err == nil {
				go relay(inner, outer)
				go relay(outer, inner)
			}
		}
	}()
	return listener.Addr().String(), certificate
}
