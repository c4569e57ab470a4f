#include "peer.h"

SETUP {}

RUN {
    int sum = 0;
    for (int i = 0; i < 10000; i++) sum = engine->add(engine, sum, i);
    engine->report(engine, sum);
}
