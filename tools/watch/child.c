#include "watch/child.h"

#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Not posix_spawn or g_spawn: each changes how the child treats some signals.
static int spawn(pid_t *pid, char **command, const sigset_t *mask, sighandler_t on_child) {
  int failures[2];
  if (pipe2(failures, O_CLOEXEC) != 0)
    return errno;
  *pid = fork();
  if (*pid == 0) {
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], command);
    _exit(write(failures[1], &errno, sizeof errno) < 0);
  }
  int failure = *pid < 0 ? errno : 0;
  close(failures[1]);
  if (read(failures[0], &failure, sizeof failure) > 0)
    waitpid(*pid, NULL, 0);
  close(failures[0]);
  return failure;
}

bool child_start(struct child *child, char **command, GError **error) {
  // Job control has to stop this process too, or the shell would go on waiting.
  static const int kept[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGBUS, SIGSEGV};
  sigfillset(&child->relayed);
  for (unsigned i = 0; i < G_N_ELEMENTS(kept); i++)
    sigdelset(&child->relayed, kept[i]);
  sigset_t original;
  sigprocmask(SIG_BLOCK, &child->relayed, &original);
  sighandler_t on_child = signal(SIGCHLD, SIG_DFL); // If it were ignored, the status would be lost.
  errno = spawn(&child->pid, command, &original, on_child);
  return !errno || set_errno_error(error, "cannot run %s", command[0]);
}

// The terminal signals the whole process group, but tells only a session's leader of a hang-up.
static bool is_for_child(const struct child *child, const siginfo_t *signal) {
  if (signal->si_code == SI_KERNEL)
    return signal->si_signo == SIGALRM || (signal->si_signo == SIGHUP && getsid(0) == getpid());
  return signal->si_code <= 0 && signal->si_pid != child->pid && signal->si_pid != getpid();
}

bool child_wait(struct child *child, uint64_t ns) {
  struct timespec timeout = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
  siginfo_t signal;
  if (sigtimedwait(&child->relayed, &signal, &timeout) < 0)
    return false;
  if (is_for_child(child, &signal))
    kill(child->pid, signal.si_signo);
  return waitpid(child->pid, &child->status, WNOHANG) == child->pid;
}

int child_imitate_end(const struct child *child) {
  if (WIFEXITED(child->status))
    return WEXITSTATUS(child->status);
  int number = WTERMSIG(child->status);
  prctl(PR_SET_DUMPABLE, 0); // A second core file could replace the child's.
  signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  return 128 + number; // The first process of a container cannot signal itself.
}
