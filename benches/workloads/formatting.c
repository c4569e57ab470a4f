#include "peer.h"
#include <stdio.h>

static const char *const FOES[] = {"goblin", "skeleton archer", "bat", "cave troll"};

SETUP {}

RUN {
    for (int i = 0; i < 2000; i++) {
        char line[256];
        int length = snprintf(line, sizeof line, "%s #%d takes %.2f damage at (%d, %d)", FOES[i % 4], i, i * 0.37,
                              i * 7 % 640, i * 13 % 480 - 240);
        engine->print(engine, line, length);
    }
}
