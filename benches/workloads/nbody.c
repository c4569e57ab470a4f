#include "peer.h"
#include "vec3.h"
#include <math.h>
#include <string.h>

typedef struct {
    Vec3 position, velocity;
    float mass;
} Body;

enum { COUNT = 5 };
static const float DT = 0.01f;
static Body bodies[COUNT];
static const Body START[COUNT] = {
    {{0, 0, 0}, {0, 0, 0}, 39.478f},
    {{4.841f, -1.160f, -0.104f}, {0.606f, 2.812f, -0.025f}, 0.0377f},
    {{8.343f, 4.125f, -0.404f}, {-1.011f, 1.826f, 0.008f}, 0.0113f},
    {{12.894f, -15.111f, -0.223f}, {1.083f, 0.869f, -0.011f}, 0.0017f},
    {{15.380f, -25.919f, 0.179f}, {0.979f, 0.595f, -0.035f}, 0.0020f},
};

static void advance(void) {
    for (int i = 0; i < COUNT; i++) {
        for (int j = i + 1; j < COUNT; j++) {
            Vec3 apart = minus(bodies[i].position, bodies[j].position);
            float squared = dot(apart, apart);
            float pull = DT / (squared * sqrtf(squared));
            bodies[i].velocity = minus(bodies[i].velocity, times(apart, bodies[j].mass * pull));
            bodies[j].velocity = plus(bodies[j].velocity, times(apart, bodies[i].mass * pull));
        }
    }
    for (int i = 0; i < COUNT; i++) bodies[i].position = plus(bodies[i].position, times(bodies[i].velocity, DT));
}

SETUP {}

RUN {
    memcpy(bodies, START, sizeof bodies);
    for (int step = 0; step < 10000; step++) advance();
    for (int i = 0; i < COUNT; i++) {
        engine->report(engine, (int)floorf(bodies[i].position.x * 10));
        engine->report(engine, (int)floorf(bodies[i].position.y * 10));
    }
}
