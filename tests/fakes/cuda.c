/* A fake libcuda.so.1: loads the injected library as the driver does, and has what tests/hardware calls. */
#include "fake.h"

static void (*tracer)(const struct work *);
static uint64_t busy_until[64];
static uint32_t correlation;
uint32_t fake_grid_x = 64;

void fake_set_tracer(void (*new_tracer)(const struct work *)) { tracer = new_tracer; }

void fake_trace(struct work work) {
    if (tracer) tracer(&work);
}

static uint64_t next_free(uint32_t stream, uint64_t now) { return busy_until[stream] > now ? busy_until[stream] : now; }

uint64_t fake_launch(enum work_kind kind, const char *name, uint64_t duration, uint32_t context, uint32_t stream) {
    uint64_t now = clock_ns(CLOCK_REALTIME), start = next_free(stream, now + 2000) + 500;
    fake_trace((struct work){CALL, kind == KERNEL ? "launch" : "copy", now, now + 100, context, stream, ++correlation});
    fake_trace((struct work){kind, name, start, start + duration, context, stream, correlation});
    return busy_until[stream] = start + duration;
}

static void write_file(const char *folder, const char *below, int pid, const char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s%d", folder, below, pid);
    FILE *file = fopen(path, "w");
    if (file) fputs(text, file), fclose(file);
}

int cuInit(unsigned flags) {
    const char *injection = getenv("CUDA_INJECTION64_PATH");
    void *library = injection ? dlopen(injection, RTLD_NOW) : NULL;
    if (library && ((int (*)(void))dlsym(library, "InitializeInjection"))() != 1) abort();
    char entry[64];
    snprintf(entry, sizeof entry, "%d %c 512 -", used_gpu(), is_mps_client() ? 'M' : 'C');
    if (is_mps_client()) write_file(getenv("CUDA_MPS_PIPE_DIRECTORY"), "clients/", getpid(), "");
    int listed_pid = option("FAKE_CUDA", "host_pid") ? option("FAKE_CUDA", "host_pid") : getpid();
    if (!option("FAKE_CUDA", "unlisted")) write_file(getenv("FAKE_PROCESSES"), "", listed_pid, entry);
    fake_trace((struct work){.kind = CONTEXT, .context = 1});
    return flags;
}

/* The rest is what the hardware check calls. Device memory is plain memory, and all work goes to one stream. */
enum { SM_COUNT = 108, NANOSECONDS_PER_ROUND = 20, STREAM = 7 };

struct block_report { uint64_t start, end, paused, sm; };
static int is_capturing;
static long graph_kernel_count;

static int sms_under_cap(void) {
    const char *cap = getenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE");
    int pairs = SM_COUNT * (cap && is_mps_client() ? atoi(cap) : 100) / 200;
    return pairs > 0 ? 2 * pairs : 2;
}

static int make_handle(void **handle) { return *handle = busy_until, 0; }

int cuDeviceGet(int *device, int ordinal) { return *device = ordinal; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { return *value = sms_under_cap(), attribute != 16 || device; }
int cuDevicePrimaryCtxRetain(void **context) { return make_handle(context); }
int cuDevicePrimaryCtxReset_v2(int device) { return device; }
int cuCtxSetCurrent(void *context) { return context == NULL; }
int cuModuleLoadData(void **module) { return make_handle(module); }
int cuModuleGetFunction(void **function, void *module, const char *name) { return *function = strdup(name), module == NULL; }
int cuStreamCreate(void **stream) { return make_handle(stream); }
int cuStreamSynchronize(void) { return sleep_until(busy_until[STREAM]), 0; }
int cuMemAlloc_v2(void **memory, size_t bytes) { return *memory = malloc(bytes), 0; }
int cuMemAllocHost_v2(void **memory, size_t bytes) { return cuMemAlloc_v2(memory, bytes); }
int cuMemsetD8Async(void) { return fake_launch(MEMSET, NULL, 1000, 1, STREAM), 0; }
int cuMemcpyHtoDAsync_v2(void) { return fake_launch(COPY, NULL, 1000, 1, STREAM), 0; }
int cuStreamBeginCapture_v2(void) { return is_capturing = 1, 0; }
int cuStreamEndCapture(void *stream, void **graph) { return is_capturing = 0, stream == NULL || make_handle(graph); }
int cuGraphInstantiateWithFlags(void **runnable) { return make_handle(runnable); }

int cuMemcpyDtoH_v2(void *target, const void *source, size_t bytes) {
    memcpy(target, source, bytes);
    sleep_until(fake_launch(COPY, NULL, 1000, 1, STREAM));
    return 0;
}

int cuGraphLaunch(void) {
    for (long index = 0; index < graph_kernel_count; index++) fake_launch(KERNEL, "fixed_work", 100, 1, STREAM);
    return 0;
}

/* Runs the kernel of tests/hardware/workloads/driver.py. Outside MPS it is always switched out for half its time. */
int cuLaunchKernel(const char *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                   unsigned block_z, unsigned shared, void *stream, uint64_t **parameters, void **extra) {
    if (grid_x * grid_y * grid_z * block_x * block_y * block_z == 0 || shared || !stream || extra) return 1;
    if (is_capturing) return graph_kernel_count++, 0;

    uint64_t work = *parameters[0] * NANOSECONDS_PER_ROUND;
    uint64_t paused = is_mps_client() ? 0 : work;
    uint64_t end = fake_launch(KERNEL, function, work + paused, 1, STREAM);
    fclose(fopen(work_mark(), "w"));

    struct block_report *reports = (struct block_report *)*parameters[1];
    int sm_count = sms_under_cap();
    for (unsigned block = 0; block < grid_x; block++) {
        reports[block] = (struct block_report){end - work - paused, end, paused, block % sm_count};
    }
    return 0;
}
