/* The part of NVTX that the test programs use. Like the real header, it keeps tables of functions, and has the library
   that NVTX_INJECTION64_PATH names fill them at the first use. With REAL_NVTX the real header takes its place. */
#ifdef REAL_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#include <stddef.h>

typedef void *nvtxDomainHandle_t, *nvtxStringHandle_t;
typedef uint64_t nvtxRangeId_t;
typedef struct {
    uint16_t version, size;
    uint32_t unused[7];
    int32_t messageType;
    union { const char *ascii; const wchar_t *unicode; nvtxStringHandle_t registered; } message;
} nvtxEventAttributes_t;

enum { NVTX_VERSION = 3, NVTX_MESSAGE_TYPE_ASCII = 1, NVTX_MESSAGE_TYPE_UNICODE, NVTX_MESSAGE_TYPE_REGISTERED };
enum { NVTX_CORE = 1, NVTX_DOMAINS = 5, NVTX_SLOTS = 16 };

static void *nvtx_functions[NVTX_DOMAINS + 1][NVTX_SLOTS];

static int nvtx_give_slots(int module, void ****table, unsigned *count) {
    static void **slots[NVTX_DOMAINS + 1][NVTX_SLOTS];
    for (int slot = 1; slot < NVTX_SLOTS; slot++) slots[module][slot] = &nvtx_functions[module][slot];
    *table = slots[module];
    *count = NVTX_SLOTS;
    return 1;
}

static const void *nvtx_export(uint32_t id) {
    static const struct { size_t size; void *give_slots; } callbacks = {16, nvtx_give_slots};
    return id == 1 ? &callbacks : NULL;
}

static intptr_t nvtx_do_nothing(void) { return 0; }

static inline void *nvtx_function(int module, int slot) {
    static int has_loaded;
    if (!has_loaded) {
        has_loaded = 1;
        const char *path = getenv("NVTX_INJECTION64_PATH");
        int (*initialize)(void *) = path ? dlsym(dlopen(path, RTLD_LAZY), "InitializeInjectionNvtx2") : NULL;
        if (initialize && !initialize(nvtx_export)) abort();
    }
    return nvtx_functions[module][slot] ? nvtx_functions[module][slot] : (void *)nvtx_do_nothing;
}

#define NVTX_CALL(module, slot, result, ...) ((result(*)(__VA_ARGS__))nvtx_function(module, slot))
#define nvtxMarkEx NVTX_CALL(NVTX_CORE, 1, void, const nvtxEventAttributes_t *)
#define nvtxMarkA NVTX_CALL(NVTX_CORE, 2, void, const char *)
#define nvtxMarkW NVTX_CALL(NVTX_CORE, 3, void, const wchar_t *)
#define nvtxRangeStartEx NVTX_CALL(NVTX_CORE, 4, nvtxRangeId_t, const nvtxEventAttributes_t *)
#define nvtxRangeStartA NVTX_CALL(NVTX_CORE, 5, nvtxRangeId_t, const char *)
#define nvtxRangeStartW NVTX_CALL(NVTX_CORE, 6, nvtxRangeId_t, const wchar_t *)
#define nvtxRangeEnd NVTX_CALL(NVTX_CORE, 7, void, nvtxRangeId_t)
#define nvtxRangePushEx NVTX_CALL(NVTX_CORE, 8, int, const nvtxEventAttributes_t *)
#define nvtxRangePushA NVTX_CALL(NVTX_CORE, 9, int, const char *)
#define nvtxRangePushW NVTX_CALL(NVTX_CORE, 10, int, const wchar_t *)
#define nvtxRangePop NVTX_CALL(NVTX_CORE, 11, int, void)
#define nvtxDomainMarkEx NVTX_CALL(NVTX_DOMAINS, 1, void, void *, const nvtxEventAttributes_t *)
#define nvtxDomainRangeStartEx NVTX_CALL(NVTX_DOMAINS, 2, nvtxRangeId_t, void *, const nvtxEventAttributes_t *)
#define nvtxDomainRangeEnd NVTX_CALL(NVTX_DOMAINS, 3, void, void *, nvtxRangeId_t)
#define nvtxDomainRangePushEx NVTX_CALL(NVTX_DOMAINS, 4, int, void *, const nvtxEventAttributes_t *)
#define nvtxDomainRangePop NVTX_CALL(NVTX_DOMAINS, 5, int, void *)
#define nvtxDomainRegisterStringA NVTX_CALL(NVTX_DOMAINS, 10, void *, void *, const char *)
#define nvtxDomainRegisterStringW NVTX_CALL(NVTX_DOMAINS, 11, void *, void *, const wchar_t *)
#define nvtxDomainCreateA NVTX_CALL(NVTX_DOMAINS, 12, void *, const char *)
#define nvtxDomainCreateW NVTX_CALL(NVTX_DOMAINS, 13, void *, const wchar_t *)
#endif
