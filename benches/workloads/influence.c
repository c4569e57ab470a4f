#include "peer.h"
#include <string.h>

enum { SIDE = 66, CELLS = SIDE * SIDE };
static int sources[CELLS], map[CELLS], next[CELLS];

SETUP {
    int32_t seed = 1;
    for (int cell = 0; cell < CELLS; cell++) sources[cell] = next_random(&seed, 100000);
}

RUN {
    memcpy(map, sources, sizeof map);
    for (int turn = 0; turn < 100; turn++) {
        for (int y = 1; y < SIDE - 1; y++) {
            for (int x = 1; x < SIDE - 1; x++) {
                int cell = y * SIDE + x;
                next[cell] = (4 * map[cell] + map[cell - 1] + map[cell + 1] + map[cell - SIDE] + map[cell + SIDE]) >> 3;
            }
        }
        memcpy(map, next, sizeof map);
    }
    int total = 0;
    for (int cell = 0; cell < CELLS; cell++) total += map[cell];
    engine->report(engine, total);
}
