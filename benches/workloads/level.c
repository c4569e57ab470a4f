/* Routed by hand, through an array by object. */
#include "peer.h"
#include "vec3.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHATTER = 1, EXPLODE, GROWL, CLICK };

typedef struct Listener Listener;
typedef void (*Handler)(const Engine *, Listener *, const Event *);

struct Listener {
    Handler handler;
    int object, health, armour, entries;
};

typedef struct {
    Listener listener;
    Vec3 position, velocity;
    int foe;
} Creature;

static Listener **by_object, *props;
static Creature *creatures;
static int creature_count, score;

static void pot_damaged(const Engine *engine, Listener *pot, const Event *event) {
    if ((pot->health -= event->amount) > 0) return;
    pot->health = 200;
    engine->play(engine, pot->object, SHATTER);
    score += 1;
}

static void barrel_damaged(const Engine *engine, Listener *barrel, const Event *event) {
    if (event->amount <= barrel->armour || (barrel->health -= event->amount - barrel->armour) > 0) return;
    barrel->health = 300;
    engine->play(engine, barrel->object, EXPLODE);
    score += 5;
}

static void creature_damaged(const Engine *engine, Listener *listener, const Event *event) {
    Creature *creature = (Creature *)listener;
    creature->foe = event->other;
    if ((listener->health -= event->amount) > 0) return;
    listener->health = 500;
    engine->play(engine, creature->foe, GROWL);
    score += (int)fabsf(creature->position.x);
}

static void zone_entered(const Engine *engine, Listener *trigger, const Event *event) {
    if (++trigger->entries % 8 == 0) engine->play(engine, trigger->object, CLICK);
}

SETUP {
    int total = counts[0] + counts[1] + counts[2] + counts[3], object = 0;
    free(by_object), free(props), free(creatures);
    by_object = malloc((total + 1) * sizeof *by_object);
    Listener *prop = props = malloc((total - counts[2]) * sizeof *props);
    creatures = malloc(counts[2] * sizeof *creatures);
    creature_count = counts[2];
    score = 0;
    for (int i = 0; i < counts[0]; i++, prop++) {
        by_object[++object] = prop;
        *prop = (Listener){pot_damaged, object, 200};
    }
    for (int i = 0; i < counts[1]; i++, prop++) {
        by_object[++object] = prop;
        *prop = (Listener){barrel_damaged, object, 300, i % 10};
    }
    for (int i = 0; i < counts[2]; i++) {
        by_object[++object] = &creatures[i].listener;
        creatures[i] = (Creature){{creature_damaged, object, 500}, {0, 0, 0}, {1 + i % 4, 0, 1}};
    }
    for (int i = 0; i < counts[3]; i++, prop++) {
        by_object[++object] = prop;
        *prop = (Listener){zone_entered, object};
    }
}

RUN {
    for (size_t i = 0; i < event_count; i++) {
        Listener *listener = by_object[events[i].target];
        listener->handler(engine, listener, &events[i]);
    }
    char line[32];
    engine->print(engine, line, snprintf(line, sizeof line, "Score: %d", score));
    for (Creature *creature = creatures; creature < creatures + creature_count; creature++) {
        creature->position = plus(creature->position, times(creature->velocity, 1.0f / 32));
        if (dot(creature->position, creature->position) > 400) creature->velocity = times(creature->velocity, -1);
    }
}
