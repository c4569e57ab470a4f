#include "peer.h"
#include <stdbool.h>
#include <string.h>

enum { LIMIT = 100000 };
static bool crossed[LIMIT + 1];

SETUP {}

RUN {
    memset(crossed, false, sizeof crossed);
    int primes = 0;
    for (int n = 2; n <= LIMIT; n++) {
        if (crossed[n]) continue;
        primes++;
        for (int multiple = 2 * n; multiple <= LIMIT; multiple += n) crossed[multiple] = true;
    }
    engine->report(engine, primes);
}
