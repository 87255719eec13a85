/* Shared by the fakes. They stand in for NVIDIA's libraries in tests, and all that they report is invented. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum work_kind { KERNEL, COPY, PEER_COPY, MEMSET, CALL, CONTEXT, GREEN_CONTEXT, SWITCH_IN, SWITCH_OUT };

/* What the fake driver tells the fake CUPTI. Times are on the wall clock. */
struct work {
    enum work_kind kind;
    const char *name;
    uint64_t start, end;
    uint32_t context, stream, id;
};

/* The width of the next kernels' grids. */
extern uint32_t fake_grid_x;

void fake_set_tracer(void (*tracer)(const struct work *));
void fake_trace(struct work work);
/* Queues work on the GPU after a launch call, and gives its end. */
uint64_t fake_launch(enum work_kind kind, const char *name, uint64_t duration, uint32_t context, uint32_t stream);


static inline uint64_t clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static inline void sleep_until(uint64_t wall) {
    struct timespec time = {wall / 1000000000, wall % 1000000000};
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL) != 0) {}
}

/* A variable holds options as `name name=number`. A bare name is 1, and an absent one 0. */
static inline int option(const char *variable, const char *name) {
    const char *text = getenv(variable);
    size_t length = strlen(name);
    for (const char *at = text; at && (at = strstr(at, name)); at += length) {
        if ((at == text || at[-1] == ' ') && strchr(" =", at[length])) return at[length] == '=' ? atoi(at + length + 1) : 1;
    }
    return 0;
}

/* The GPU that a fake program uses, as NVML numbers them: 0 and 1 are cards, and 10 and 11 MIG instances of card 0. */
static inline int used_gpu(void) { return option("FAKE_CUDA", "gpu"); }

/* The file that the fake driver touches while its own kernels run. */
static inline const char *work_mark(void) {
    static __thread char path[4096];
    snprintf(path, sizeof path, "%s/work", getenv("FAKE_PROCESSES"));
    return path;
}

static inline int is_mps_client(void) {
    char path[4096];
    snprintf(path, sizeof path, "%s/clients", getenv("CUDA_MPS_PIPE_DIRECTORY"));
    return access(path, F_OK) == 0;
}
