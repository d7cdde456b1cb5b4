//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

// dropRoot makes a command of root's run as nobody, who then owns the folder:
// PostgreSQL refuses to run as root.
func dropRoot(command *exec.Cmd, folder string) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(folder, nobody, nobody)
}
