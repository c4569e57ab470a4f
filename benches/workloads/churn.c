#include "peer.h"
#include <stdbool.h>
#include <string.h>

enum { TURNS = 2000 };

typedef struct {
    int target, distance, speed;
} Shot;

static int rolls[TURNS * 8], recent[32], shot_count, recent_count;
static Shot shots[1024];

static bool is_recent(int target) {
    for (int i = 0; i < recent_count; i++) {
        if (recent[i] == target) return true;
    }
    return false;
}

SETUP {
    int32_t seed = 1;
    for (int i = 0; i < TURNS * 8; i++) rolls[i] = next_random(&seed, 200);
}

RUN {
    shot_count = recent_count = 0;
    int fresh_hits = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < 8; i++) {
            int roll = rolls[turn * 8 + i];
            shots[shot_count++] = (Shot){roll, 100 + roll, 4 + i};
        }
        int i = 0;
        while (i < shot_count) {
            shots[i].distance -= shots[i].speed;
            if (shots[i].distance > 0) {
                i++;
                continue;
            }
            int target = shots[i].target;
            shots[i] = shots[--shot_count];
            if (is_recent(target)) continue;
            if (recent_count == 32) memmove(recent, recent + 1, --recent_count * sizeof *recent);
            recent[recent_count++] = target;
            fresh_hits++;
        }
    }
    engine->report(engine, fresh_hits);
    engine->report(engine, shot_count);
}
