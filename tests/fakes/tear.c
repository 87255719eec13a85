/* Preloaded into the recorder: kills it just before the page write whose number is in TEAR_AT. */
#include "fake.h"
#include <signal.h>
#include <sys/syscall.h>

ssize_t pwrite64(int descriptor, const void *bytes, size_t length, off64_t offset) {
    static int count;
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".gpulanes") && ++count == atoi(getenv("TEAR_AT"))) raise(SIGKILL);
    return syscall(SYS_pwrite64, descriptor, bytes, length, offset);
}
