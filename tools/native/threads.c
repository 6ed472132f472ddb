#include "native/threads.h"

#include "support/text.h"

#include <glib.h>
#include <sys/syscall.h>

// The calls in which a thread can wait for long.
static const char *syscall_name(uint64_t number) {
#define CALL(name) [SYS_##name] = #name
  // clang-format off
  static const char *const names[] = {
      CALL(accept), CALL(accept4), CALL(clock_nanosleep), CALL(clone), CALL(close), CALL(connect),
      CALL(copy_file_range), CALL(epoll_pwait), CALL(epoll_pwait2), CALL(execve), CALL(faccessat),
      CALL(fallocate), CALL(fcntl), CALL(fdatasync), CALL(flock), CALL(fstat), CALL(fsync),
      CALL(ftruncate), CALL(futex), CALL(getdents64), CALL(getrandom), CALL(io_getevents),
      CALL(io_submit), CALL(io_uring_enter), CALL(ioctl), CALL(madvise), CALL(mkdirat), CALL(mlock),
      CALL(mmap), CALL(mprotect), CALL(mq_timedreceive), CALL(mq_timedsend), CALL(msgrcv),
      CALL(msgsnd), CALL(msync), CALL(munmap), CALL(nanosleep), CALL(newfstatat), CALL(openat),
      CALL(ppoll), CALL(pread64), CALL(preadv), CALL(preadv2), CALL(pselect6), CALL(pwrite64),
      CALL(pwritev), CALL(pwritev2), CALL(read), CALL(readlinkat), CALL(readv), CALL(recvfrom),
      CALL(recvmmsg), CALL(recvmsg), CALL(renameat), CALL(renameat2), CALL(restart_syscall),
      CALL(rt_sigsuspend), CALL(rt_sigtimedwait), CALL(sched_yield), CALL(semop), CALL(semtimedop),
      CALL(sendfile), CALL(sendmmsg), CALL(sendmsg), CALL(sendto), CALL(splice), CALL(statfs),
      CALL(statx), CALL(sync), CALL(sync_file_range), CALL(syncfs), CALL(tee), CALL(tgkill),
      CALL(unlinkat), CALL(wait4), CALL(waitid), CALL(write), CALL(writev), CALL(clone3),
      CALL(kill),
#ifdef __x86_64__
      CALL(access), CALL(epoll_wait), CALL(fork), CALL(lstat), CALL(mkdir), CALL(open), CALL(pause),
      CALL(poll), CALL(rename), CALL(select), CALL(stat), CALL(unlink), CALL(vfork),
#endif
  };
  // clang-format on
  if (number < G_N_ELEMENTS(names) && names[number])
    return names[number];
  g_autofree char *text = g_strdup_printf("syscall %" G_GUINT64_FORMAT, number);
  return text_intern(text);
}

// The last number of a status file's NSpid line is the ID that the thread knows itself by.
static bool calls_itself(const char *folder, uint32_t tid) {
  g_autofree char *path = g_build_filename(folder, "status", NULL);
  g_autofree char *pattern = g_strdup_printf("^NSpid:.*\\s%u$", tid);
  g_autofree char *status = NULL;
  return g_file_get_contents(path, &status, NULL, NULL) &&
         g_regex_match_simple(pattern, status, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

// A process in a container has other IDs here than in its trace.
static char *find_thread_folder(int pid, uint32_t tid) {
  char *folder = g_strdup_printf("/proc/%d/task/%u", pid, tid);
  if (g_file_test(folder, G_FILE_TEST_EXISTS))
    return folder;
  g_autofree char *tasks_path = g_path_get_dirname(folder);
  g_autoptr(GDir) tasks = g_dir_open(tasks_path, 0, NULL);
  for (const char *name; tasks && (name = g_dir_read_name(tasks));) {
    g_autofree char *other = g_build_filename(tasks_path, name, NULL);
    if (calls_itself(other, tid)) {
      g_free(folder);
      return g_steal_pointer(&other);
    }
  }
  return folder;
}

static char *read_file(int pid, uint32_t tid, const char *name, GError **error) {
  g_autofree char *folder = find_thread_folder(pid, tid);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text;
  return g_file_get_contents(path, &text, NULL, error) ? text : NULL;
}

char *thread_read_file(int pid, uint32_t tid, const char *name) {
  return read_file(pid, tid, name, NULL);
}

// The file holds "running", "-1 SP PC", or the call's number, six arguments, SP and PC.
enum thread_activity thread_read_call(int pid, uint32_t tid, struct thread_call *call) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = read_file(pid, tid, "syscall", &error);
  if (!text)
    return error->code == G_FILE_ERROR_ACCES || error->code == G_FILE_ERROR_PERM ? THREAD_REFUSED
                                                                                 : THREAD_UNKNOWN;
  g_auto(GStrv) fields = g_strsplit(text, " ", 0);
  if (g_strv_length(fields) != 9)
    return THREAD_ON_CPU;
  *call = (struct thread_call){.name = syscall_name(g_ascii_strtoull(fields[0], NULL, 10)),
                               .sp = g_ascii_strtoull(fields[7], NULL, 16),
                               .pc = g_ascii_strtoull(fields[8], NULL, 16)};
  return THREAD_IN_SYSCALL;
}
