#include "peer.h"

enum { GUARDS = 500, TURNS = 400 };
typedef enum { IDLE, PATROL, CHASE, STRIKE, FLEE, REST } Mood;

typedef struct {
    Mood mood;
    int timer, health;
} Guard;

static Guard guards[GUARDS];
static int noise[GUARDS + TURNS], strikes;

static void enter(Guard *guard, Mood mood) {
    guard->mood = mood;
    guard->timer = 0;
}

static void think(Guard *guard, int heard) {
    guard->timer++;
    switch (guard->mood) {
    case IDLE:
        if (guard->timer > 5) enter(guard, PATROL);
        break;
    case PATROL:
        if (heard > 90) enter(guard, CHASE);
        break;
    case CHASE:
        if (heard > 70) enter(guard, STRIKE);
        else if (guard->timer > 8) enter(guard, IDLE);
        break;
    case STRIKE:
        strikes++;
        guard->health -= heard / 4;
        enter(guard, guard->health < 30 ? FLEE : CHASE);
        break;
    case FLEE:
        if (guard->timer > 10) enter(guard, REST);
        break;
    case REST:
        guard->health += 5;
        if (guard->health >= 100) enter(guard, IDLE);
        break;
    }
}

SETUP {
    int32_t seed = 1;
    for (int i = 0; i < GUARDS + TURNS; i++) noise[i] = next_random(&seed, 100);
}

RUN {
    for (int i = 0; i < GUARDS; i++) guards[i] = (Guard){IDLE, 0, 100};
    strikes = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < GUARDS; i++) think(&guards[i], noise[i + turn]);
    }
    engine->report(engine, strikes);
}
