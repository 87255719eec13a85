// Preloaded into every program under qemu, so that a process looks the same to itself as it does to others.
//
// qemu makes up a process's own /proc/PID/stat, with no session and another start time, and the recorder tells
// processes apart by those. The file of the main thread has the true values.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// Otherwise every process would be called qemu-aarch64.
__attribute__((constructor)) static void take_name_of_program(void) {
    prctl(PR_SET_NAME, program_invocation_short_name);
}

// This library is first in the list, and a child that is not emulated could not load it.
__attribute__((constructor)) static void leave_preload_list(void) {
    const char *others = strchr(getenv("LD_PRELOAD"), ':') + 1;
    if (*others) setenv("LD_PRELOAD", others, 1);
    else unsetenv("LD_PRELOAD");
}

// Rust opens files with this function.
int open64(const char *path, int flags, ...) {
    mode_t mode = 0;
    if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list arguments;
        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        va_end(arguments);
    }

    char by_pid[64], of_main_thread[64];
    snprintf(by_pid, sizeof by_pid, "/proc/%d/stat", getpid());
    snprintf(of_main_thread, sizeof of_main_thread, "/proc/self/task/%d/stat", getpid());
    if (strcmp(path, "/proc/self/stat") == 0 || strcmp(path, by_pid) == 0) path = of_main_thread;

    return openat(AT_FDCWD, path, flags, mode);
}
