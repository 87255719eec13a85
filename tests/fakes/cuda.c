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

static void write_file(const char *folder, const char *below, const char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s%d", folder, below, getpid());
    FILE *file = fopen(path, "w");
    if (file) fputs(text, file), fclose(file);
}

int cuInit(unsigned flags) {
    const char *injection = getenv("CUDA_INJECTION64_PATH");
    void *library = injection ? dlopen(injection, RTLD_NOW) : NULL;
    if (library && ((int (*)(void))dlsym(library, "InitializeInjection"))() != 1) abort();
    char entry[64];
    snprintf(entry, sizeof entry, "%d %c 512 -", used_gpu(), is_mps_client() ? 'M' : 'C');
    if (is_mps_client()) write_file(getenv("CUDA_MPS_PIPE_DIRECTORY"), "clients/", "");
    if (!option("FAKE_CUDA", "unlisted")) write_file(getenv("FAKE_PROCESSES"), "", entry);
    fake_trace((struct work){.kind = CONTEXT, .context = 1});
    return flags;
}

int cuDeviceGet(int *device, int ordinal) { return *device = ordinal; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return *context = busy_until, device; }
int cuCtxSetCurrent(void *context) { return context == NULL; }
int cuModuleLoadData(void **module, const void *image) { return *module = busy_until, image == NULL; }
int cuModuleGetFunction(void **function, void *module, const char *name) { return *function = strdup(name), module == NULL; }
int cuEventCreate(uint64_t **event, unsigned flags) { return *event = malloc(sizeof **event), flags; }
int cuEventRecord(uint64_t *event, void *stream) { return *event = next_free(7, clock_ns(CLOCK_REALTIME)), stream != NULL; }
int cuEventSynchronize(uint64_t *event) { return sleep_until(*event), 0; }
int cuEventElapsedTime(float *milliseconds, uint64_t *start, uint64_t *end) { return *milliseconds = (*end - *start) / 1e6, 0; }

/* The kernel's one parameter is how long it runs. */
int cuLaunchKernel(const char *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                   unsigned block_z, unsigned shared, void *stream, uint64_t **parameters, void **extra) {
    if (grid_x * grid_y * grid_z * block_x * block_y * block_z == 0 || shared || stream || extra) return 1;
    fake_launch(KERNEL, function, *parameters[0], 1, 7);
    return 0;
}
