/* Holds llama-server to a steady speed on a shared host, whose cores can lose half of theirs from minute to minute.
 *
 * With PACE=0, the quickest time of each size of batch is kept in the file PACE_TIMES. With any other PACE, each batch
 * is computed as usual, and then waits until it has taken that many times the quickest.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { TOKENS = 1024, SEQUENCES = 5 };
typedef struct { int32_t tokens; void *unread[5]; int8_t *wants_output; } Batch; /* llama.h's llama_batch */

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int32_t llama_decode(void *context, Batch batch) {
    static int32_t (*decode)(void *, Batch);
    static double (*quickest_s)[TOKENS], pace;
    if (!decode) {
        size_t size = sizeof(double[SEQUENCES][TOKENS]);
        int file = open(getenv("PACE_TIMES"), O_RDWR | O_CREAT, 0600);
        if (ftruncate(file, size)) abort();
        quickest_s = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        decode = dlsym(RTLD_NEXT, "llama_decode"), pace = atof(getenv("PACE"));
    }
    double start_s = now_s(), usual_s = INFINITY, sequences = 0;
    int32_t result = decode(context, batch);
    for (int at = 0; batch.wants_output && at < batch.tokens; at++) sequences += batch.wants_output[at] != 0;
    if (!pace) {
        if (sequences >= 1 && sequences < SEQUENCES && batch.tokens < TOKENS) {
            double *kept_s = &quickest_s[(int)sequences][batch.tokens];
            *kept_s = fmin(*kept_s ? *kept_s : INFINITY, now_s() - start_s);
        }
        return result;
    }
    /* A batch takes no longer than a larger one, or than a smaller one in proportion. */
    for (int others = 1; others < SEQUENCES; others++)
        for (int tokens = 1; tokens < TOKENS; tokens++)
            if (quickest_s[others][tokens]) {
                double larger = fmax(1, fmax(sequences / others, (double)batch.tokens / tokens));
                usual_s = fmin(usual_s, quickest_s[others][tokens] * larger);
            }
    while (now_s() < start_s + pace * usual_s) continue;
    return result;
}
