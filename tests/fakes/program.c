/* A fake CUDA program. It carries out its arguments in order, each `step` or `step=argument`. */
#include "fake.h"
#include "nvtx.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

int cuInit(unsigned flags);

static uint32_t context = 1, stream = 7;
static uint64_t done_at, length = 1000;
static const char *name = "_Z5saxpyfPf";

static uint64_t now(void) { return clock_ns(CLOCK_REALTIME); }
static void launch(enum work_kind kind) { done_at = fake_launch(kind, name, length, context, stream); }

/* Launches at an even rate, and prints the rate that it reached. */
static void launch_at_rate(long per_second, long seconds) {
    uint64_t began = now();
    for (long millisecond = 1; millisecond <= 1000 * seconds; millisecond++) {
        for (long count = 0; count < per_second / 1000; count++) launch(KERNEL);
        sleep_until(began + millisecond * 1000000);
    }
    printf("%.0f\n", per_second * seconds * 1e9 / (now() - began));
}

/* Something to look at: steps of a copy and a few kernels, with a pause after each. */
static void train(long seconds) {
    const char *names[] = {"embed", "attention", "gemm_128x64", "layer_norm"};
    for (uint64_t end = now() + seconds * 1000000000; now() < end; usleep(20000 + getpid() % 7 * 15000)) {
        nvtxRangePushA("step");
        length = 4000000, launch(COPY);
        for (int index = 0; index < 48; index++) name = names[index % 4], length = 700000 * (1 + index * 7 % 5), launch(KERNEL);
        sleep_until(done_at);
        nvtxRangePop();
    }
}

/* Takes over every descriptor, and fails if anything is written to them. */
static void reuse_descriptors(void) {
    for (int descriptor = 3; descriptor < 32; descriptor++) close(descriptor);
    for (int descriptor = 3; descriptor < 32; descriptor++) open("own", O_CREAT | O_WRONLY, 0600);
    launch(KERNEL);
    usleep(600000);
    struct stat own;
    for (int descriptor = 3; descriptor < 32; descriptor++) {
        if (fstat(descriptor, &own) != 0 || own.st_size != 0) exit(70);
    }
}

/* Dies if a thread of the agent takes the signal first. */
static void wait_for_own_signal(void) {
    sigset_t set;
    int received;
    sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1), usleep(100000), sigwait(&set, &received);
}

int main(int count, char **steps) {
    for (int index = 1; index < count; index++) {
        char *step = steps[index], *argument = strchr(step, '=') ? strchr(step, '=') + 1 : "";
        long number = atol(argument);
#define STEP(word) else if (strcspn(step, "=") == strlen(word) && strncmp(step, word, strlen(word)) == 0)
        if (0) {}
        STEP("init") cuInit(0);
        STEP("cap") setenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", argument, 1);
        STEP("name") name = argument;
        STEP("length") length = number;
        STEP("stream") stream = number;
        STEP("green") fake_trace((struct work){.kind = GREEN_CONTEXT, .context = ++context});
        STEP("kernels") while (number--) launch(KERNEL);
        STEP("paced") while (number--) launch(KERNEL), sleep_until(done_at + 200000);
        STEP("blocks") fake_grid_x = number;
        STEP("copy") launch(COPY);
        STEP("peer") launch(PEER_COPY);
        STEP("memset") launch(MEMSET);
        STEP("push") nvtxRangePushA(argument);
        STEP("pop") nvtxRangePop();
        STEP("mark") nvtxMarkA(argument);
        STEP("in") fake_trace((struct work){.kind = SWITCH_IN, .start = now()});
        STEP("out") fake_trace((struct work){.kind = SWITCH_OUT, .start = now()});
        STEP("sync") sleep_until(done_at);
        STEP("sleep") sleep_until(now() + number * 1000000);
        STEP("rate") launch_at_rate(number, atol(strchr(argument, ',') + 1));
        STEP("train") train(number);
        STEP("touch") dprintf(open(argument, O_CREAT | O_WRONLY, 0600), "%d", getpid());
        STEP("await") for (int waited = 0; access(argument, F_OK) != 0; usleep(5000)) { if (++waited > 24000) exit(71); }
        STEP("fork") { if (fork() == 0) launch(KERNEL), close(1), close(2), usleep(number * 1000), exit(0); }
        STEP("reap") wait(NULL);
        STEP("descriptors") reuse_descriptors();
        STEP("sigwait") wait_for_own_signal();
        STEP("raise") raise(number);
        STEP("exit") exit(number);
        else return fprintf(stderr, "unknown step %s\n", step), 64;
    }
    return 0;
}
