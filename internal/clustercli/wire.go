package clustercli

import (
	"encoding"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"

	"github.com/alecthomas/kong"
	"github.com/zeebo/xxh3"

	"folearn/internal/cli"
	"folearn/internal/cluster"
)

// A job carries its command as a command line, without the flags that are tagged "local". So a new flag travels
// with no change here, and a worker refuses one that it does not know.

// The kinds of job.
const (
	fitJob   = "fit"
	tasksJob = "tasks"
	scaleJob = "scale"
)

// build identifies the code of this program. The version does that if the program was built from an unchanged
// commit. Otherwise a hash of the program's file is added.
var build = sync.OnceValues(func() (string, error) {
	version := cli.Version()
	if !strings.HasSuffix(version, "(devel)") && !strings.HasSuffix(version, "+dirty") {
		return version, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%s, build %016x", version, hash.Sum64()), err
})

// queueOf returns the engine's queue for a task queue of the user. Each build has its own, since any worker on a
// queue may be asked to replay the history of a run, and only the same code takes the same steps.
func queueOf(taskQueue, build string) string {
	return fmt.Sprintf("%s-%016x", taskQueue, xxh3.HashString(build))
}

// commandOfJob returns the command of a job that this program can do.
func commandOfJob(job cluster.Job) (spreadable, error) {
	own, err := build()
	if err != nil {
		return nil, err
	}
	c := map[string]spreadable{fitJob: new(fitRun), tasksJob: new(tasksRun), scaleJob: new(scaleRun)}[job.Kind]
	if c == nil || job.Version != own {
		return nil, fmt.Errorf("the run was started by %s, and this is %s", job.Version, own)
	}
	return c, parseArgs(c, job.Args)
}

func grammarOf(command any) (*kong.Kong, error) {
	return kong.New(command, kong.NoDefaultHelp(), kong.Vars{"formats": ""}, kong.WithHyphenPrefixedParameters(true))
}

func parseArgs(command any, args []string) error {
	grammar, err := grammarOf(command)
	if err == nil {
		_, err = grammar.Parse(args)
	}
	return err
}

// argsOf returns a command line that parseArgs turns back into command.
func argsOf(command any) (args []string, err error) {
	grammar, err := grammarOf(command)
	if err != nil {
		return nil, err
	}
	for _, flag := range grammar.Model.Flags {
		if flag.Tag.Has("local") || flag.Target.IsZero() && flag.Default == "" {
			continue
		}
		if flag.IsBool() && flag.Target.Bool() {
			args = append(args, "--"+flag.Name)
			continue
		}
		for _, text := range textsOf(flag.Target) {
			if flag.IsSlice() && flag.Tag.Sep != -1 {
				text = kong.JoinEscaped([]string{text}, flag.Tag.Sep)
			}
			args = append(args, "--"+flag.Name+"="+text)
		}
	}
	args = append(args, "--")
	for _, positional := range grammar.Model.Positional {
		if positional.Required || !positional.Target.IsZero() {
			args = append(args, textsOf(positional.Target)...)
		}
	}
	return args, nil
}

// textsOf returns a flag's value as it is typed, or each of them if the flag repeats.
func textsOf(value reflect.Value) (texts []string) {
	if value.Kind() == reflect.Slice {
		for _, item := range value.Seq2() {
			texts = append(texts, textsOf(item)...)
		}
		return texts
	}
	plain := reflect.Indirect(value).Interface()
	if marshaler, ok := plain.(encoding.TextMarshaler); ok {
		text, _ := marshaler.MarshalText() // no flag's fails
		return []string{string(text)}
	}
	return []string{fmt.Sprint(plain)}
}
