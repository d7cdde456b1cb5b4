package clustercli

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"strings"

	"folearn/internal/cli"
	"folearn/internal/cluster"
)

type workerCmd struct {
	Root       []string `required:"" placeholder:"DIR|URL" sep:"none" help:"A folder, or the postgres:// address of a database, that runs may read. Repeats."`
	Jobs       int      `min:"1" placeholder:"N" help:"Use at most N cores. By default all."`
	AllowPeers bool     `help:"Run the shell commands of bench tasks --peer and --scorer. Whoever can start a run can then run anything here."`
	queueFlags

	roots *cluster.Roots
}

func (*workerCmd) Help() string {
	return "A worker opens data only under its roots, and checks that it is what the client has. " +
		"Ctrl-C hands its shards back.\n\n" + cli.ExamplesHelp(
		"folearn-cluster worker --root /data",
		"folearn-cluster worker --root /data --root postgres://reader@db/shop --profile production")
}

func (c *workerCmd) Run(e *cli.Env) (err error) {
	c.Jobs = cmp.Or(c.Jobs, runtime.GOMAXPROCS(0))
	runtime.GOMAXPROCS(c.Jobs)
	if c.roots, err = cluster.NewRoots(c.Root); err != nil {
		return err
	}
	if err := os.Setenv(asFolearn, "1"); err != nil {
		return err
	}
	engine, err := c.dial(e, c.TaskQueue, os.Stderr)
	if err != nil {
		return err
	}
	defer engine.Close()
	w := &cluster.Worker{Slots: c.Jobs, Open: func(job cluster.Job) (cluster.Work, error) {
		return c.openJob(e.Unattended(), job)
	}}
	defer w.Close()
	version, _ := build() // dial has checked it
	e.Notef("Working for the task queue %s with --jobs %d, on the runs of %s.", c.TaskQueue, c.Jobs, version)
	return engine.Serve(e.Context(), w)
}

// privateError marks an error that may quote data. It stays on the worker, since the server must see no data.
type privateError struct{ error }

func (c *workerCmd) openJob(e *cli.Env, job cluster.Job) (cluster.Work, error) {
	work, err := c.openData(e, job)
	if err == nil {
		e.Notef("%s: opened.", job.Name())
		return work, nil
	}
	e.Notef("%s: %s", job.Name(), cli.WithoutPasswords(strings.TrimSpace(err.Error()), c.Root))
	if errors.As(err, new(privateError)) {
		err = errors.New("it cannot read the data that the client could; its own output says why")
	}
	return nil, cmp.Or(e.Context().Err(), err)
}

func (c *workerCmd) openData(e *cli.Env, job cluster.Job) (cluster.Work, error) {
	command, err := commandOfJob(job)
	if err != nil {
		return nil, err
	}
	if err := command.mapInputs(func(path string) (string, error) { return c.roots.Find(path, job.Folder) }); err != nil {
		return nil, err
	}
	work, fingerprint, err := command.open(e, c, job)
	if err == nil && fingerprint != job.Fingerprint {
		return nil, errors.Join(errors.New("its data is not the client's: the fingerprints differ"), work.Close())
	}
	return work, err
}
