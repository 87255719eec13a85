/* A fake libcupti. Like the real one, it keeps a buffer while any work in it still runs.

   With REAL_HEADERS its records have NVIDIA's own types, and the libcupti named by REAL_LIBRARY walks them.
   Options, in FAKE_CUPTI: taken, broken, dropping, late_device, no_device, raw_clock, whole_kinds, hangs_at_exit,
   taken_later, hidden_device. */
#include "fake.h"
#include <pthread.h>
#include <sys/syscall.h>
#ifdef REAL_HEADERS
#include <cupti.h>
#include REAL_HEADERS
#else
#include "records.h"
#endif

#define OPTION(name) option("FAKE_CUPTI", name)
enum { LAUNCH_CALL = 211, COPY_CALL = 41, OTHER_CALL = 17, MOST_BUFFERS = 4096 };

struct buffer {
    uint8_t *bytes;
    size_t size, used;
    uint64_t done_at;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static struct buffer buffers[MOST_BUFFERS];
static size_t buffer_count, dropped;
static uint8_t enabled[128], enabled_calls[2048], has_subscriber;
static int64_t clock_shift;
static __thread uint32_t thread_id;
int fake_flush_count;

__attribute__((constructor)) static void choose_clock(void) {
    if (OPTION("raw_clock")) clock_shift = clock_ns(CLOCK_MONOTONIC_RAW) - clock_ns(CLOCK_REALTIME);
}

static size_t size_of(uint32_t kind) {
    switch (kind) {
    case 1: return sizeof(Memcpy);
    case 2: return sizeof(Memset);
    case 5: return sizeof(API);
    case 8: return sizeof(Device);
    case 9: return sizeof(Context);
    case 10: return sizeof(Kernel);
    case 22: return sizeof(MemcpyPtoP);
#ifdef HAS_SWITCHES
    case 57: return sizeof(ComputeEngineCtxSwitch);
#endif
    default: abort();
    }
}

/* Newest first, since buffers come in no promised order. The last `spared` are left alone. */
static void deliver(size_t spared, int is_forced) {
    uint64_t now = clock_ns(CLOCK_REALTIME);
    for (size_t index = buffer_count - spared; index-- > 0;) {
        struct buffer buffer = buffers[index];
        if (buffer.done_at > now && !is_forced) continue;
        for (size_t at = 0; buffer.done_at > now && at < buffer.used; at += size_of(*(uint32_t *)(buffer.bytes + at))) {
            Kernel *kernel = (Kernel *)(buffer.bytes + at);
            if (kernel->kind == 10 && kernel->end - clock_shift > now) kernel->start = kernel->end = 0;
        }
        memmove(&buffers[index], &buffers[index + 1], (--buffer_count - index) * sizeof buffer);
        complete(NULL, 0, buffer.bytes, buffer.size, buffer.used);
    }
}

static void emit(const void *record, uint64_t done_at) {
    size_t size = size_of(*(const uint32_t *)record), most_records;
    pthread_mutex_lock(&mutex);
    if (buffer_count == 0 || buffers[buffer_count - 1].used + size > buffers[buffer_count - 1].size) {
        struct buffer fresh = {0};
        if (buffer_count < MOST_BUFFERS) request(&fresh.bytes, &fresh.size, &most_records);
        if ((uintptr_t)fresh.bytes % 8 != 0) abort();
        if (!fresh.bytes) {
            dropped++;
            pthread_mutex_unlock(&mutex);
            return;
        }
        buffers[buffer_count++] = fresh;
        deliver(1, 0);
    }
    struct buffer *buffer = &buffers[buffer_count - 1];
    memcpy(buffer->bytes + buffer->used, record, size);
    buffer->used += size;
    if (done_at > buffer->done_at) buffer->done_at = done_at;
    pthread_mutex_unlock(&mutex);
}

/* Every process calls its GPU 0. */
static void emit_device(void) {
    Device device = {.kind = 8, .numMultiprocessors = 108, .computeCapabilityMajor = 9, .name = "Fake GPU", .isCudaVisible = 1};
    device.isMigEnabled = used_gpu() >= 10;
    if (device.isMigEnabled) device.numMultiprocessors = 28;
    memset(&device.uuid, 0xa0 + (device.isMigEnabled ? 0 : used_gpu()), 16);
    memset(&device.migUuid, device.isMigEnabled ? 0xa0 + used_gpu() : 0, 16);
    emit(&device, 0);

    if (OPTION("hidden_device")) {
        device.isCudaVisible = 0;
        memset(&device.uuid, 0xee, 16);
        emit(&device, 0);
    }
}

static void trace(const struct work *work) {
    uint64_t start = work->start + clock_shift, end = work->end + clock_shift;
    if (!thread_id) thread_id = syscall(SYS_gettid);
#define PLACED .start = start, .end = end, .contextId = work->context, .streamId = work->stream, .correlationId = work->id
    switch (work->kind) {
    case KERNEL: {
        Kernel kernel = {.kind = 10, PLACED, .name = work->name, .registersPerThread = 40, .gridX = fake_grid_x, .gridY = 2, .gridZ = 3,
                         .blockX = 32, .blockY = 4, .blockZ = 5, .staticSharedMemory = 1024, .dynamicSharedMemory = 2048};
#ifdef HAS_PRIORITY
        kernel.priority = work->stream == 13 ? -2 : 0;
#endif
        if (enabled[10]) emit(&kernel, work->end);
        break;
    }
    case COPY:
        if (enabled[1]) emit(&(Memcpy){.kind = 1, PLACED, .copyKind = 1, .srcKind = 1, .dstKind = 3, .bytes = 4096}, work->end);
        break;
    case PEER_COPY:
        if (enabled[22]) emit(&(MemcpyPtoP){.kind = 22, PLACED, .copyKind = 10, .srcKind = 3, .dstKind = 3, .bytes = 8192}, work->end);
        break;
    case MEMSET:
        if (enabled[2]) emit(&(Memset){.kind = 2, PLACED, .bytes = 256}, work->end);
        break;
    case CALL: {
        API call = {.kind = 5, .cbid = OTHER_CALL, .start = start, .end = end, .threadId = thread_id, .correlationId = work->id};
        if (enabled[5]) emit(&call, 0);
        call.cbid = work->name[0] == 'l' ? LAUNCH_CALL : COPY_CALL;
        if (enabled[5] || enabled_calls[call.cbid]) emit(&call, 0);
        break;
    }
    case CONTEXT:
    case GREEN_CONTEXT: {
        Context context = {.kind = 9, .contextId = work->context, .computeApiKind = is_mps_client() ? 2 : 1};
#ifdef HAS_GREEN_CONTEXTS
        if (work->kind == GREEN_CONTEXT) context.isGreenContext = 1, context.numMultiprocessors = 16;
#endif
        if (enabled[8] && work->kind == CONTEXT && !OPTION("late_device") && !OPTION("no_device")) emit_device();
        if (enabled[9]) emit(&context, 0);
        break;
    }
    case SWITCH_IN:
    case SWITCH_OUT:
#ifdef HAS_SWITCHES
        if (enabled[57]) {
            emit(&(ComputeEngineCtxSwitch){.kind = 57, .contextId = 1, .timestamp = start, .operationType = work->kind == SWITCH_IN ? 1 : 2}, 0);
        }
#endif
        break;
    }
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data) {
    if (OPTION("taken") || __atomic_exchange_n(&has_subscriber, 1, __ATOMIC_SEQ_CST)) return 39;
    *handle = (CUpti_SubscriberHandle)&mutex;
    return !callback || data;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
    if (handle != (CUpti_SubscriberHandle)&mutex) abort();
    __atomic_store_n(&has_subscriber, 0, __ATOMIC_SEQ_CST);
    return 0;
}

/* Records need no subscriber. */
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request, CUpti_BuffersCallbackCompleteFunc on_complete) {
    request = on_request;
    complete = on_complete;
    dropped = OPTION("dropping");
    fake_set_tracer(trace);
    return 0;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    /* These would run kernels one at a time, or hide a graph's kernels. */
    if (kind == 3 || kind == 51) abort();
    if (OPTION("broken")) return 15;
    return kind == 59 ? 21 : (enabled[kind] = 1, 0);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    /* A real library of this version can deadlock here. */
    if (kind == 10) abort();

    /* This mark shows tests that tracing was turned off. */
    if (kind == 1) fclose(fopen("turned-off", "w"));
    return enabled[kind] = 0;
}

/* That of CUDA 12.8. */
CUptiResult cuptiGetVersion(uint32_t *version) { return *version = 26, 0; }
CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) { return type != 1; }
CUptiResult cuptiGetTimestamp(uint64_t *time) { return *time = clock_ns(CLOCK_REALTIME) + clock_shift, 0; }

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
    if (kind == 8 && !OPTION("no_device")) emit_device();
    return 0;
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId id, uint8_t is_on) {
    return OPTION("whole_kinds") ? 27 : (enabled_calls[id] = is_on, 0);
}

CUptiResult cuptiActivityFlushAll(uint32_t is_forced) {
    while (is_forced && OPTION("hangs_at_exit")) pause();
    pthread_mutex_lock(&mutex);
    fake_flush_count++;
    if (!OPTION("taken_later")) deliver(0, is_forced);
    return pthread_mutex_unlock(&mutex);
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
    pthread_mutex_lock(&mutex);
    *count = context || stream ? 0 : dropped, dropped = 0;
    return pthread_mutex_unlock(&mutex);
}

#ifdef REAL_HEADERS
#define REAL(function) ((__typeof__(function) *)dlsym(dlopen(REAL_LIBRARY, RTLD_LAZY | RTLD_DEEPBIND), #function))

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid, CUpti_Activity **record) {
    return REAL(cuptiActivityGetNextRecord)(buffer, valid, record);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    return REAL(cuptiGetCallbackName)(domain, id, name);
}
#else
CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid, CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : buffer;
    return next < buffer + valid ? (*record = (CUpti_Activity *)next, 0) : 12;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    *name = id == LAUNCH_CALL ? "cudaLaunchKernel_v7000" : id == COPY_CALL ? "cudaMemcpyAsync_v3020" : "cudaGetDevice_v3020";
    return domain != 2 || id > 500;
}
#endif
