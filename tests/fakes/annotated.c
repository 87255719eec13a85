/* A program that uses only NVTX and cuInit, so that it runs on the fakes and on NVIDIA's own libraries alike.

   Usage: annotated SCENARIO [ARGUMENT]. It ends with status 1 and a reason if the agent has harmed it. */
#include "fake.h"
#include "nvtx.h"
#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>

int cuInit(unsigned flags);

enum { PATIENCE_SECONDS = 120, POLL_MICROSECONDS = 10000, MOST_POLLS = PATIENCE_SECONDS * 100 };

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "annotated: it is not so that %s\n", what);
    exit(1);
}

static nvtxEventAttributes_t attributes_of(int name_kind, const void *name) {
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION, .size = sizeof attributes, .messageType = name_kind};
    attributes.message.ascii = name;
    return attributes;
}

static void range_of_registered_name(nvtxStringHandle_t name) {
    nvtxEventAttributes_t attributes = attributes_of(NVTX_MESSAGE_TYPE_REGISTERED, name);
    nvtxDomainRangePushEx(NULL, &attributes);
    nvtxDomainRangePop(NULL);
}

static void *end_range(void *id) {
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void use_core_functions(void) {
    nvtxEventAttributes_t narrow = attributes_of(NVTX_MESSAGE_TYPE_ASCII, "attributes");
    nvtxMarkA("narrow");
    nvtxMarkW(L"wide \u00b5");
    nvtxMarkEx(&narrow);

    require(nvtxRangePushA("narrow") == 0, "the first push has depth 0");
    require(nvtxRangePushW(L"wide \u00b5") == 1, "the second push has depth 1");
    nvtxRangePushEx(&narrow);
    require(nvtxRangePop() == 2, "a pop gives the depth of its range");
    nvtxRangePop();
    nvtxRangePop();
    require(nvtxRangePop() < 0, "a pop with no push fails");

    nvtxRangeEnd(nvtxRangeStartW(L"wide \u00b5"));
    nvtxRangeEnd(nvtxRangeStartEx(&narrow));
    nvtxRangeId_t id = nvtxRangeStartA("narrow");
    pthread_t other;
    pthread_create(&other, NULL, end_range, &id);
    pthread_join(other, NULL);
}

static void use_domains(void) {
    nvtxEventAttributes_t in_default = attributes_of(NVTX_MESSAGE_TYPE_UNICODE, L"default domain");
    nvtxDomainMarkEx(NULL, &in_default);
    nvtxDomainRangeEnd(NULL, nvtxDomainRangeStartEx(NULL, &in_default));
    range_of_registered_name(nvtxDomainRegisterStringA(NULL, "registered"));
    range_of_registered_name(nvtxDomainRegisterStringW(NULL, L"registered"));

    /* Each domain has a stack of its own, so these two cross. */
    nvtxEventAttributes_t first = attributes_of(NVTX_MESSAGE_TYPE_ASCII, "first");
    nvtxEventAttributes_t second = attributes_of(NVTX_MESSAGE_TYPE_ASCII, "second");
    nvtxDomainRangePushEx(nvtxDomainCreateA("one"), &first);
    require(nvtxDomainRangePushEx(nvtxDomainCreateA("two"), &second) == 0, "each domain counts its own depth");
    nvtxDomainRangePop(nvtxDomainCreateW(L"one"));
    usleep(1000);
    nvtxDomainRangePop(nvtxDomainCreateW(L"two"));
}

static void every_function(void) {
    nvtxRangePushA("before CUDA");
    nvtxRangePop();
    nvtxRangePushA("across the start");
    cuInit(0);
    nvtxRangePop();

    use_core_functions();
    use_domains();
}

static void *make_ranges_for_ever(void *unused) {
    for (;; sched_yield()) {
        for (int count = 0; count < 50; count++) {
            nvtxRangePushA("parent");
            nvtxRangePop();
        }
        usleep(50);
    }
    return unused;
}

static void require_child_succeeds(pid_t child) {
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "a child ends well and in time");
}

/* As a DataLoader does, while another thread is in the middle of a range. */
static void fork_often(long count) {
    pthread_t annotator;
    nvtxMarkA("tables are filled");
    pthread_create(&annotator, NULL, make_ranges_for_ever, NULL);

    for (long index = 0; index < count; index++) {
        if (index == count / 2) cuInit(0);

        pid_t child = fork();
        if (child == 0) {
            alarm(PATIENCE_SECONDS);
            nvtxRangePushA("child");
            nvtxRangePop();
            exit(0);
        }
        require_child_succeeds(child);
    }
}

/* As a Python program with a decorator does, when it forks the workers that use the GPU. */
static void fork_before_cuda(void) {
    nvtxStringHandle_t decorated = nvtxDomainRegisterStringA(NULL, "decorated");
    nvtxRangePushA("parent");

    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        cuInit(0);
        range_of_registered_name(decorated);
        nvtxRangePop();
        exit(0);
    }
    require_child_succeeds(child);
}

static long heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Half are registered, as Python does. Ranges on their way to the recorder are no growth, so it waits for those. */
static void use_distinct_names(long count) {
    const long most_growth = 3 << 20;
    long before = heap_bytes();

    for (long index = 0; index < count; index++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", index);
        if (index % 2 == 0) {
            nvtxRangePushA(name);
            nvtxRangePop();
        } else {
            range_of_registered_name(nvtxDomainRegisterStringA(NULL, name));
        }

        for (int polls = 0; index % 10000 == 0 && heap_bytes() - before > most_growth; polls++) {
            require(polls < MOST_POLLS, "names take no memory for good");
            usleep(POLL_MICROSECONDS);
        }
    }
}

/* Prints the processor time of this thread for a push and a pop, in nanoseconds. */
static void time_ranges(long count) {
    uint64_t spent = 0;
    for (long done = 0; done < count; done += 1000) {
        uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        for (int index = 0; index < 1000; index++) {
            nvtxRangePushA("aten::native_layer_norm");
            nvtxRangePop();
        }
        spent += clock_ns(CLOCK_THREAD_CPUTIME_ID) - began;
        usleep(2000);
    }
    printf("%.0f\n", (double)spent / count);
}

static void ignore_callback(void) {}

/* Subscribes as torch.profiler does, and runs until there is a file named `go`. */
static void start_own_profiler(void) {
    void *cupti = dlopen(getenv("GPULANES_AGENT_CUPTI"), RTLD_LAZY);
    int (*subscribe)(void **, void (*)(void), void *) = dlsym(cupti, "cuptiSubscribe");
    volatile int *flush_count = dlsym(cupti, "fake_flush_count");

    /* The agent itself subscribes now and then, for microseconds. */
    void *subscriber;
    int status = subscribe(&subscriber, ignore_callback, NULL);
    for (int polls = 0; status != 0; polls++) {
        require(polls < 100, "a profiler can subscribe");
        usleep(POLL_MICROSECONDS);
        status = subscribe(&subscriber, ignore_callback, NULL);
    }

    for (int polls = 0; access("go", F_OK) != 0; polls++) {
        require(polls < MOST_POLLS, "the test goes on");
        usleep(POLL_MICROSECONDS);
    }

    int earlier_count = flush_count ? *flush_count : 0;
    usleep(500000);
    require(!flush_count || *flush_count == earlier_count, "the agent has stopped flushing");
    nvtxMarkA("beside the profiler");
}

int main(int count, char **arguments) {
    const char *scenario = arguments[1];
    const char *argument = count > 2 ? arguments[2] : "";

    if (strcmp(scenario, "every-function") == 0) {
        every_function();
    } else if (strcmp(scenario, "forks") == 0) {
        fork_often(atol(argument));
    } else if (strcmp(scenario, "fork-before-cuda") == 0) {
        fork_before_cuda();
    } else if (strcmp(scenario, "names") == 0) {
        cuInit(0);
        use_distinct_names(atol(argument));
    } else if (strcmp(scenario, "names-before-cuda") == 0) {
        nvtxRangePushA("main");
        use_distinct_names(atol(argument));
        cuInit(0);
        nvtxRangePop();
    } else if (strcmp(scenario, "cost") == 0) {
        cuInit(0);
        time_ranges(atol(argument));
    } else if (strcmp(scenario, "load") == 0) {
        require(dlopen(argument, RTLD_NOW) != NULL, "the library loads");
        nvtxMarkA("loaded");
    } else if (strcmp(scenario, "profiler") == 0) {
        cuInit(0);
        start_own_profiler();
    } else {
        require(0, "the scenario is known");
    }
    return 0;
}
