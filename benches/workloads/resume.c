#include "peer.h"

/* The state machine that one would write by hand. */
enum { SENTRIES = 10000 };
static struct { int stride, leg, walked; } sentries[SENTRIES];

SETUP {
    for (int i = 0; i < SENTRIES; i++) sentries[i].stride = i % 7, sentries[i].leg = sentries[i].walked = 0;
}

RUN {
    int total = 0;
    for (int i = 0; i < SENTRIES; i++) {
        sentries[i].walked += sentries[i].stride + sentries[i].leg;
        if (++sentries[i].leg < 3) continue;
        total += sentries[i].walked;
        sentries[i].leg = sentries[i].walked = 0;
    }
    engine->report(engine, total);
}
