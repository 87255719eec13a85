/* A fake libnvidia-ml.so.1. With OLD_DRIVER it lacks the functions for GPM and the MPS list.

   FAKE_PROCESSES names a folder with a file for each pid, holding `GPU TYPE MIB NAME`; the type is C, G or M.
   Options, in FAKE_NVML: gpus=N, mig, ampere, the errors init=, power=, memory=, temperature= and buffer=,
   boot_clock, stale, throttled, growing, no_shares, and for the last GPU after half a second, lost or stuck.
   A GPU is busy while it has a process, but with follows_work only while the fake driver's own kernels run. */
#include "fake.h"
#include <dirent.h>
#include <sys/stat.h>

#define OPTION(name) option("FAKE_NVML", name)
enum { OK, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, GPU_LOST = 15, FIRST_FOREIGN_PID = 5000000 };

typedef intptr_t Handle;
struct process { unsigned pid; uint64_t memory; unsigned gpu_instance, compute_instance; };
struct memory { unsigned version; uint64_t total, reserved, free, used; };
struct field { unsigned id, scope; int64_t time, latency; int type, status; uint64_t value; };
struct sample { uint64_t time, value; };
struct time_share { unsigned pid; uint64_t time; unsigned sm, other[3]; };
static uint64_t started;

static int gpu_count(void) { return OPTION("gpus") ? OPTION("gpus") : 1; }
static int gpu_of(Handle device) { return device - 1; }
static int is_instance(Handle device) { return gpu_of(device) >= 10; }
static int is_split(Handle device) { return OPTION("mig") && (gpu_of(device) == 0 || is_instance(device)); }
static double age(void) { return (clock_ns(CLOCK_MONOTONIC) - started) / 1e9; }

static int failure(Handle device, const char *name) {
    if (gpu_of(device) == gpu_count() - 1 && (OPTION("stuck") || OPTION("lost")) && age() > 0.5) {
        while (OPTION("stuck")) pause();
        return GPU_LOST;
    }
    return name ? OPTION(name) : OK;
}

static int is_alive(int pid) {
    char path[64], state = 'Z';
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "r");
    if (file && fscanf(file, "%*d (%*[^)]) %c", &state) != 1) state = 'Z';
    if (file) fclose(file);
    return (unsigned)pid >= FIRST_FOREIGN_PID || state != 'Z';
}

static int read_entry(int pid, int *gpu, char *type, int *mebibytes, char name[64]) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", getenv("FAKE_PROCESSES"), pid);
    FILE *file = fopen(path, "r");
    int is_whole = file && fscanf(file, "%d %c %d %63s", gpu, type, mebibytes, name) == 4;
    if (file) fclose(file);
    return is_whole;
}

static int list(Handle device, const char *types, unsigned *count, struct process *out) {
    if (failure(device, NULL)) return GPU_LOST;
    DIR *folder = opendir(getenv("FAKE_PROCESSES"));
    unsigned found = 0, room = out ? *count : 0;
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int pid = atoi(entry->d_name), gpu, mebibytes;
        char type, name[64];
        if (!pid || !read_entry(pid, &gpu, &type, &mebibytes, name) || gpu != gpu_of(device) || !strchr(types, type) || !is_alive(pid)) continue;
        if (found < room) out[found] = (struct process){pid, (uint64_t)mebibytes << 20, -1, -1};
        found++;
    }
    if (folder) closedir(folder);
    *count = found;
    return found > room ? INSUFFICIENT_SIZE : OK;
}

static int is_idle(void) {
    struct stat mark;
    if (!OPTION("follows_work")) return 0;
    if (stat(work_mark(), &mark) != 0) return 1;
    return clock_ns(CLOCK_REALTIME) / 1e9 - mark.st_mtim.tv_sec - mark.st_mtim.tv_nsec / 1e9 > 0.5;
}

static int is_in_use(Handle device) {
    if (is_idle()) return 0;
    unsigned count = 0;
    return list(device, "CM", &count, NULL) == INSUFFICIENT_SIZE;
}

static int text(char *out, unsigned size, const char *value) { return snprintf(out, size, "%s", value), OK; }

static int card_value(Handle device, const char *name, unsigned *out, unsigned value) {
    *out = value;
    return is_instance(device) ? NOT_SUPPORTED : failure(device, name);
}

int nvmlInit_v2(void) { return started = clock_ns(CLOCK_MONOTONIC), OPTION("init"); }
int nvmlShutdown(void) { return OK; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) { return text(out, size, "570.0.fake"); }
int nvmlSystemGetCudaDriverVersion_v2(int *version) { return *version = 12080, OK; }
int nvmlDeviceGetCount_v2(unsigned *count) { return *count = gpu_count(), OK; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle *device) { return *device = index + 1, OK; }
int nvmlDeviceGetName(Handle device, char *out, unsigned size) { return text(out, size, is_instance(device) ? "Fake GPU MIG 2g.10gb" : "Fake GPU"); }
int nvmlDeviceGetNumGpuCores(Handle device, unsigned *out) { return card_value(device, NULL, out, 108 * (OPTION("ampere") ? 64 : 128)); }
int nvmlDeviceGetCudaComputeCapability(Handle device, int *major, int *minor) { return *major = 9 - OPTION("ampere"), *minor = 0, failure(device, NULL); }
int nvmlDeviceGetMigMode(Handle device, unsigned *now, unsigned *next) { return *now = *next = is_split(device), OK; }
int nvmlDeviceGetMaxMigDeviceCount(Handle device, unsigned *count) { return card_value(device, NULL, count, 7); }
int nvmlDeviceGetMigDeviceHandleByIndex(Handle device, unsigned index, Handle *out) { return *out = device + 10 + index, index < 2 ? OK : NOT_FOUND; }
int nvmlDeviceGetGpuInstanceId(Handle device, unsigned *id) { return *id = gpu_of(device) - 7, OK; }
int nvmlDeviceGetAttributes_v2(Handle device, unsigned *sm_count) { return *sm_count = 28, is_instance(device) ? OK : NOT_SUPPORTED; }
int nvmlDeviceGetPowerUsage(Handle device, unsigned *out) { return card_value(device, "power", out, is_in_use(device) ? 250500 : 61000); }
int nvmlDeviceGetEnforcedPowerLimit(Handle device, unsigned *out) { return card_value(device, NULL, out, 700000); }
int nvmlDeviceGetTemperature(Handle device, int sensor, unsigned *out) { return card_value(device, "temperature", out, 55 + sensor); }
int nvmlDeviceGetClockInfo(Handle device, int clock, unsigned *out) { return card_value(device, NULL, out, clock == 1 ? 1410 : 1593); }
int nvmlDeviceGetComputeRunningProcesses_v2(Handle device, unsigned *count, struct process *out) { return list(device, "CM", count, out); }
int nvmlDeviceGetGraphicsRunningProcesses_v2(Handle device, unsigned *count, struct process *out) { return list(device, "G", count, out); }

int nvmlDeviceGetUUID(Handle device, char *out, unsigned size) {
    unsigned pair = (0xa0 + gpu_of(device)) * 0x101;
    snprintf(out, size, "%s-%x%x-%x-%x-%x-%x%x%x", is_instance(device) ? "MIG" : "GPU", pair, pair, pair, pair, pair, pair, pair, pair);
    return OK;
}

int nvmlSystemGetProcessName(unsigned pid, char *out, unsigned size) {
    int gpu, mebibytes;
    char type, name[64];
    return read_entry(pid, &gpu, &type, &mebibytes, name) && strcmp(name, "-") ? text(out, size, name) : NOT_FOUND;
}

int nvmlDeviceGetMemoryInfo_v2(Handle device, struct memory *memory) {
    memory->total = 40ull << 30, memory->used = 2ull << 30;
    return failure(device, "memory");
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Handle device, uint64_t *reasons) {
    return *reasons = OPTION("throttled") && age() > 0.5 ? 0x4 : 0x1, failure(device, NULL);
}

int nvmlDeviceGetPcieThroughput(Handle device, int direction, unsigned *kilobytes) {
    usleep(20000);
    return card_value(device, NULL, kilobytes, direction ? 3000000 : 500000);
}

/* NVLink's totals, which grow by 1,000 MB a second over all links. */
int nvmlDeviceGetFieldValues(Handle device, int count, struct field *fields) {
    for (int index = 0; index < count; index++) {
        fields[index].status = fields[index].id == 138 || fields[index].id == 139 ? OK : NOT_SUPPORTED;
        fields[index].value = age() * 1e9 / 1024 / (fields[index].scope == -1u ? 1 : 12);
    }
    return failure(device, NULL);
}

/* The two sources of time busy differ, so that tests can tell them apart. */
int nvmlDeviceGetUtilizationRates(Handle device, unsigned rates[2]) {
    return rates[0] = rates[1] = is_in_use(device) ? 97 : !is_idle(), is_split(device) ? NOT_SUPPORTED : failure(device, NULL);
}

int nvmlDeviceGetSamples(Handle device, int kind, uint64_t cursor, int *type, unsigned *count, struct sample *out) {
    if (is_split(device) || kind != 1) return NOT_SUPPORTED;
    if (failure(device, "buffer")) return failure(device, "buffer");
    uint64_t period = 100000, newest = clock_ns(OPTION("boot_clock") ? CLOCK_BOOTTIME : CLOCK_REALTIME) / 1000 / period * period;
    unsigned fresh = cursor && (newest - cursor) / period < 50 ? (newest - cursor) / period : 50;
    if (fresh == 0 || (OPTION("stale") && age() > 0.5)) return NOT_FOUND;
    *type = 1, *count = out && *count < fresh ? *count : fresh;
    for (unsigned index = 0; out && index < *count; index++) {
        out[index].time = newest - (fresh - 1 - index) * period, out[index].value = is_in_use(device) ? 98 : 2;
    }
    return OK;
}

/* 40 % for each process, and then one impossible value. */
int nvmlDeviceGetProcessUtilization(Handle device, struct time_share *out, unsigned *count, uint64_t cursor) {
    struct process processes[64];
    unsigned found = 64;
    if (is_split(device)) return NOT_SUPPORTED;
    if (is_idle() || OPTION("no_shares")) return NOT_FOUND;
    if (list(device, "CM", &found, processes) != OK || found == 0) return NOT_FOUND;
    if (!out || *count <= found) return *count = 72, INSUFFICIENT_SIZE;
    for (unsigned index = 0; index <= found; index++) {
        out[index].pid = processes[index % found].pid, out[index].time = cursor + 1 + index, out[index].sm = index < found ? 40 : 4000;
    }
    return *count = found + 1, OK;
}

#ifndef OLD_DRIVER
int nvmlDeviceGetMPSComputeRunningProcesses_v2(Handle device, unsigned *count, struct process *out) {
    static __thread unsigned fills;
    return out && OPTION("growing") && fills++ % 2 == 0 ? INSUFFICIENT_SIZE : list(device, "M", count, out);
}

struct gpm_sample { uint64_t time; Handle device; };
int nvmlGpmQueryDeviceSupport(Handle device, unsigned support[2]) { return support[1] = !OPTION("ampere"), failure(device, NULL); }
int nvmlGpmSampleAlloc(struct gpm_sample **sample) { return *sample = malloc(sizeof **sample), OK; }
int nvmlGpmSampleFree(struct gpm_sample *sample) { return free(sample), OK; }
int nvmlGpmSampleGet(Handle device, struct gpm_sample *sample) { return *sample = (struct gpm_sample){clock_ns(CLOCK_MONOTONIC), device}, failure(device, NULL); }
int nvmlGpmMigSampleGet(Handle device, unsigned id, struct gpm_sample *sample) { return id == 3 || id == 4 ? nvmlGpmSampleGet(device + 7 + id, sample) : 2; }

struct gpm_request {
    unsigned version, count;
    struct gpm_sample *first, *second;
    struct { unsigned id; int status; double value; const char *short_name, *long_name, *unit; } metrics[];
};

int nvmlGpmMetricsGet(struct gpm_request *request) {
    if (request->second->time - request->first->time <= 100000000) return 2;
    int is_busy = is_in_use(request->second->device);
    for (unsigned index = 0; index < request->count; index++) {
        request->metrics[index].status = request->metrics[index].id == 5 ? NOT_SUPPORTED : OK;
        request->metrics[index].value = request->metrics[index].id == 2 ? 3 + 60 * is_busy : 20;
        request->metrics[index].short_name = request->metrics[index].long_name = request->metrics[index].unit = "";
    }
    return OK;
}
#endif
