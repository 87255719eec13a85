/* The parts of CUPTI's types that the fake fills in, for builds without the real headers. */
typedef int CUptiResult, CUpti_ActivityKind, CUpti_ActivityThreadIdType, CUpti_CallbackDomain;
typedef uint32_t CUpti_CallbackId;
typedef void *CUcontext, *CUpti_SubscriberHandle, *CUpti_CallbackFunc;
typedef void (*CUpti_BuffersCallbackRequestFunc)(uint8_t **, size_t *, size_t *);
typedef void (*CUpti_BuffersCallbackCompleteFunc)(CUcontext, uint32_t, uint8_t *, size_t, size_t);
typedef struct { uint32_t kind; } CUpti_Activity;
typedef struct { char bytes[16]; } Uuid;

typedef struct {
    uint32_t kind;
    uint16_t unused, registersPerThread;
    uint64_t unused2, start, end, completed;
    uint32_t deviceId, contextId, streamId, gridX, gridY, gridZ, blockX, blockY, blockZ;
    uint32_t staticSharedMemory, dynamicSharedMemory, unused3[2], correlationId;
    uint64_t gridId;
    const char *name;
    uint64_t unused4[13];
    int32_t priority, padding;
} Kernel;

typedef struct {
    uint32_t kind;
    uint8_t copyKind, srcKind, dstKind, flags;
    uint64_t bytes, start, end;
    uint32_t deviceId, contextId, streamId, correlationId, unused2[10];
} Memcpy, Memset;

typedef struct {
    uint32_t kind;
    uint8_t copyKind, srcKind, dstKind, flags;
    uint64_t bytes, start, end;
    uint32_t deviceId, contextId, streamId, unused2[4], correlationId, unused3[8];
} MemcpyPtoP;

typedef struct {
    uint32_t kind, cbid;
    uint64_t start, end;
    uint32_t processId, threadId, correlationId, returnValue;
} API;

typedef struct {
    uint32_t kind, unused[10], numMultiprocessors, unused2[14], computeCapabilityMajor, computeCapabilityMinor, id, eccEnabled;
    Uuid uuid;
    const char *name;
    uint8_t isCudaVisible, isMigEnabled, unused3[14];
    Uuid migUuid;
} Device;

typedef struct {
    uint32_t kind, contextId, deviceId;
    uint16_t computeApiKind, nullStreamId;
    uint32_t parentContextId;
    uint8_t isGreenContext, padding;
    uint16_t numMultiprocessors;
} Context;

typedef struct {
    uint32_t kind, contextId;
    uint64_t timestamp;
    uint32_t operationType, padding;
} ComputeEngineCtxSwitch;

#define HAS_PRIORITY 1
#define HAS_GREEN_CONTEXTS 1
#define HAS_SWITCHES 1
