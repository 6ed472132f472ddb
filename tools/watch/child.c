#include "watch/child.h"

#include "support/error.h"

#include <errno.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool child_start(struct child *child, char **command, GError **error) {
  // Job control has to stop this process too, or the shell would go on waiting.
  static const int kept[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGBUS, SIGSEGV};
  sigfillset(&child->relayed);
  for (unsigned i = 0; i < G_N_ELEMENTS(kept); i++)
    sigdelset(&child->relayed, kept[i]);
  signal(SIGCHLD, SIG_DFL); // If it were ignored, the status would be lost.
  sigset_t original;
  sigprocmask(SIG_BLOCK, &child->relayed, &original);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &original);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  int failure = posix_spawnp(&child->pid, command[0], NULL, &attributes, command, environ);
  posix_spawnattr_destroy(&attributes);
  errno = failure;
  return !failure || set_errno_error(error, "cannot run %s", command[0]);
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
