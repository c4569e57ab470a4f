#include "peer.h"

static volatile int depth = 28;

static int fibonacci(int n) {
    if (n < 2) return n;
    return fibonacci(n - 1) + fibonacci(n - 2);
}

SETUP {}

RUN { engine->report(engine, fibonacci(depth)); }
