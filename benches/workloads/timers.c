#include "peer.h"

enum { SENTRIES = 10000 };
static struct { double deadline; int pause; } sentries[SENTRIES];
static double now;

SETUP {
    int32_t seed = 1;
    now = 0;
    for (int i = 0; i < SENTRIES; i++) {
        sentries[i].pause = next_random(&seed, 15);
        sentries[i].deadline = (1 + sentries[i].pause) / 32.0;
    }
}

RUN {
    int total = 0;
    now += 1 / 32.0;
    for (int i = 0; i < SENTRIES; i++) {
        if (sentries[i].deadline > now) continue;
        total += sentries[i].pause;
        sentries[i].pause = (sentries[i].pause + 4) % 15;
        sentries[i].deadline = now + (1 + sentries[i].pause) / 32.0;
    }
    engine->report(engine, total);
}
