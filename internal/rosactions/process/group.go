package process

import (
	"os/exec"
	"syscall"

	"bt_executor/internal/descriptors"
)

// reaper leads a child's process group, and kills all of it once its input ends, as that does when we die. The kernel's
// own signal at a parent's death would miss what the leaves have started. The pause lets a quick clean-up run.
const reaper = `trap '' HUP INT TERM; read -r _; sleep 0.25; kill -KILL 0`

// startInGroup gives a child a group of its own, so that Ctrl-C reaches only us, and we halt its leaves in good order.
func startInGroup(cmd *exec.Cmd) (killGroup func(), _ error) {
	descriptors.Keep()
	leader := exec.Command("/bin/sh", "-c", reaper)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := leader.StdinPipe() // which stays open until Wait
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, err
	}
	killGroup = func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL) // it has not been waited for, so the id is still its own
		_ = leader.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		killGroup()
		return nil, err
	}
	return killGroup, nil
}
