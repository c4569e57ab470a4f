#include "peer.h"

static int total;

static void on_damaged(const Event *event) { total += event->amount; }
static void (*volatile handler)(const Event *) = on_damaged;

SETUP {}

RUN {
    total = 0;
    for (size_t i = 0; i < event_count; i++) handler(&events[i]);
    engine->report(engine, total);
}
