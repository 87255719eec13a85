/* A mock of NVIDIA's kernel module on a machine that has no GPU. It is loaded with LD_PRELOAD.

   With it the real libcuda gets far enough to load an injection library, and the real libcupti starts. cuInit then
   fails, so there are no kernels. The requests are those of NVIDIA's open kernel modules. MOCK_MODULE_VERSION must hold
   the version of the libcuda in use, which refuses any other module. */
#include "fake.h"
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#define CONTROL_NODE "/dev/nvidiactl"
enum { DRIVER_MAJOR = 195, CONTROL_MINOR = 255, REQUEST_FAMILY = 'F' };
enum { REQUEST_CONTROL = 0x2a, REQUEST_OBJECT = 0x2b, REQUEST_VERSION_MATCH = 0xd2 };
enum { QUERY_VERSION = 0x101, QUERY_ATTACHED_IDS = 0x201, QUERY_PROBED_IDS = 0x214 };
enum { MOST_GPUS = 32, VERSION_BYTES = 256, VERSION_RECOGNIZED = 1 };
static const uint32_t NO_GPU = UINT32_MAX, CLIENT_HANDLE = 0xc1d00042;

struct version_match { uint32_t command, reply; };
struct control { uint32_t client, object, query, flags; void *answer; uint32_t answer_bytes, status; };
struct version_answer { uint32_t text_bytes; char *driver, *build, *title; };
/* A request for an object has a short and a long form, which begin alike. */
struct short_object { uint32_t root, parent, handle, class; void *settings; uint32_t settings_bytes, status; };
struct long_object { uint32_t root, parent, handle, class; void *settings, *rights; uint32_t settings_bytes, flags, status; };

static void tell_version(struct version_answer *answer) {
    if (answer->driver == NULL) {
        answer->text_bytes = VERSION_BYTES;
        return;
    }

    const char *version = getenv("MOCK_MODULE_VERSION");
    strcpy(answer->driver, version);
    strcpy(answer->build, version);
    strcpy(answer->title, version);
}

static void list_no_gpus(uint32_t *ids) {
    for (int index = 0; index < MOST_GPUS; index++) ids[index] = NO_GPU;
}

static void serve_control(struct control *request) {
    request->status = 0;
    if (request->query == QUERY_VERSION) tell_version(request->answer);
    if (request->query == QUERY_ATTACHED_IDS || request->query == QUERY_PROBED_IDS) list_no_gpus(request->answer);
}

static void serve_object(void *request, size_t bytes) {
    struct short_object *short_form = request;
    struct long_object *long_form = request;

    if (short_form->handle == 0) short_form->handle = CLIENT_HANDLE;
    if (bytes == sizeof *short_form) {
        short_form->status = 0;
    } else {
        long_form->status = 0;
    }
}

int ioctl(int descriptor, unsigned long code, ...) {
    va_list arguments;
    va_start(arguments, code);
    void *request = va_arg(arguments, void *);
    va_end(arguments);

    if (_IOC_TYPE(code) != REQUEST_FAMILY) return syscall(SYS_ioctl, descriptor, code, request);

    switch (_IOC_NR(code)) {
    case REQUEST_VERSION_MATCH:
        ((struct version_match *)request)->reply = VERSION_RECOGNIZED;
        break;
    case REQUEST_OBJECT:
        serve_object(request, _IOC_SIZE(code));
        break;
    case REQUEST_CONTROL:
        serve_control(request);
        break;
    }
    return 0;
}

static int open_with(const char *path, int flags, va_list arguments) {
    if (strcmp(path, CONTROL_NODE) == 0) path = "/dev/null";
    return syscall(SYS_openat, AT_FDCWD, path, flags, va_arg(arguments, mode_t));
}

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int descriptor = open_with(path, flags, arguments);
    va_end(arguments);
    return descriptor;
}

int open64(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int descriptor = open_with(path, flags, arguments);
    va_end(arguments);
    return descriptor;
}

/* libcuda is built for an old C library, in which stat and mknod have these names. */
int __xstat(int layout, const char *path, struct stat *status) {
    (void)layout;
    if (strcmp(path, CONTROL_NODE) != 0) return stat(path, status);

    memset(status, 0, sizeof *status);
    status->st_mode = S_IFCHR | 0666;
    status->st_rdev = makedev(DRIVER_MAJOR, CONTROL_MINOR);
    return 0;
}

int __xstat64(int layout, const char *path, struct stat *status) { return __xstat(layout, path, status); }

/* Run as root, libcuda makes the device nodes that it misses. A test must leave /dev alone. */
int __xmknod(void) {
    errno = EPERM;
    return -1;
}
