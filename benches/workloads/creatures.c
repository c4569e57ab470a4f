#include "peer.h"
#include <stdbool.h>
#include <stdlib.h>

/* The state machine that one would write by hand. Times are in frames. */
enum { CREATURES = 1000, STIMULI = 8, SECOND = 32 };
enum { WALK_SPEED = 2, RUN_SPEED = 3, REACH = 10, RANGE = 90, TERRITORY = 160, BEAT = 50 };
typedef enum {
    DIE, LOOT, STAGGER, CRY, PUZZLE, SMASH, JAB, RECOVER, BLOCK,
    AIM, GROWL, ALERT, SEARCH, LOOK, SIT, STAND, FLETCH, FIDGET
} Clip;

/* A line for each priority, highest first, so that a comparison tells what may interrupt a state. */
typedef enum {
    DYING, LYING,
    STAGGERING,
    CRYING, FLEEING, HEALING,
    SMASHING, AFTER_SMASH, JABBING, AFTER_JAB, NEXT_JAB, BLOCKING, AIMING, CHASING,
    ALERTED, APPROACHING, SEARCHING, NEXT_SEARCH,
    PATROLLING, LOOKING, NEXT_LEG,
    SITTING, RESTING, STANDING, FLETCHING, FIDGETING, LOITERING,
    DECIDING
} State;
typedef enum { SETTING_OFF, ON_THE_WAY, PUZZLED } Trip;
typedef enum { UNDER_WAY, ARRIVED, LOST } Progress;

typedef struct { int x, y; } Point;

typedef struct {
    uint8_t state, trip, trips_left, rounds_left;
    bool has_heard, is_staggered;
    /* Until `wake`, a state has nothing to do but be interrupted. */
    int wake, deadline, next_growl;
    int health, stamina, arrows, foe_health;
    int next_cry, next_smash, next_shot, next_patrol;
    Point at, home, foe, noise, waypoint;
} Creature;

static Creature creatures[CREATURES];
static int now, total, chasers;
static int32_t seed;

static inline int min(int a, int b) { return b < a ? b : a; }
static inline int max(int a, int b) { return b > a ? b : a; }
static inline int foe_distance(const Creature *c) { return max(abs(c->foe.x - c->at.x), abs(c->foe.y - c->at.y)); }

static inline void show(const Creature *c, Clip clip) {
    total += 1000 * (1 + clip) + c->health + c->stamina + c->arrows + c->foe_health;
}

static inline void enter(Creature *c, State state, int pause) {
    chasers += (state == CHASING) - (c->state == CHASING);
    c->state = state;
    c->wake = now + pause;
}

static inline void animate(Creature *c, State state, Clip clip, int length) {
    show(c, clip);
    enter(c, state, length);
}

static inline void finish(Creature *c) { enter(c, DECIDING, 0); }

static inline bool advance(Creature *c, Point goal, int speed) {
    c->at.x += min(max(goal.x - c->at.x, -speed), speed);
    c->at.y += min(max(goal.y - c->at.y, -speed), speed);
    total += c->at.x + c->at.y;
    return c->at.x == goal.x && c->at.y == goal.y;
}

static inline int offset(int radius) { return next_random(&seed, 2 * radius + 1) - radius; }

static void set_off(Creature *c, State state) {
    enter(c, state, 0);
    c->trip = SETTING_OFF;
    c->trips_left = 2;
}

static inline Progress travel(Creature *c, Point goal, int speed) {
    if (c->trip == PUZZLED) {
        c->trip = SETTING_OFF;
        return --c->trips_left ? UNDER_WAY : LOST;
    }
    if (c->trip == SETTING_OFF) c->trip = ON_THE_WAY, c->deadline = now + SECOND * 3 / 2;
    if (now < c->deadline) return advance(c, goal, speed) ? ARRIVED : UNDER_WAY;
    show(c, PUZZLE);
    c->trip = PUZZLED;
    c->wake = now + 8;
    return UNDER_WAY;
}

static void idle(Creature *c) {
    if (c->stamina < 50) animate(c, SITTING, SIT, 12);
    else if (c->arrows < 3) animate(c, FLETCHING, FLETCH, 30);
    else animate(c, FIDGETING, FIDGET, 20);
}

static inline void patrol(Creature *c) {
    Progress progress = travel(c, c->waypoint, WALK_SPEED);
    if (progress == ARRIVED) animate(c, LOOKING, LOOK, 16);
    else if (progress == LOST) idle(c);
}

static void start_leg(Creature *c) {
    c->waypoint.x = c->home.x + offset(BEAT);
    c->waypoint.y = c->home.y + offset(BEAT);
    set_off(c, PATROLLING);
    patrol(c);
}

static void start_patrol(Creature *c) {
    c->rounds_left = 3;
    start_leg(c);
}

static void keep_watch(Creature *c) {
    if (c->has_heard) animate(c, ALERTED, ALERT, 8);
    else if (now >= c->next_patrol) start_patrol(c);
    else idle(c);
}

static inline void chase(Creature *c) {
    if (now >= c->deadline) {
        c->foe_health = 0;
        finish(c);
    } else if (foe_distance(c) <= REACH) {
        finish(c);
    } else {
        advance(c, c->foe, RUN_SPEED);
        if (now >= c->next_growl) show(c, GROWL), c->next_growl = now + 13;
    }
}

static void jab_or_block(Creature *c) {
    if (c->stamina >= 20) c->rounds_left = 2, animate(c, JABBING, JAB, 5);
    else animate(c, BLOCKING, BLOCK, 16);
}

static void fight(Creature *c) {
    int distance = foe_distance(c);
    if (distance <= REACH) {
        if (now >= c->next_smash && c->stamina >= 30) animate(c, SMASHING, SMASH, 14);
        else jab_or_block(c);
    } else if (now >= c->next_shot && c->arrows > 0 && distance <= RANGE) {
        animate(c, AIMING, AIM, 12);
    } else {
        enter(c, CHASING, 0);
        c->deadline = now + 2 * SECOND;
        c->next_growl = now + 12;
        chase(c);
    }
}

static bool hit(Creature *c, int force) {
    c->stamina -= force;
    if (foe_distance(c) > REACH) return false;
    c->foe_health -= force;
    c->health -= next_random(&seed, 8);
    return true;
}

static inline void heal(Creature *c) {
    if (c->health < 80) c->health++;
    else finish(c);
}

static inline void flee(Creature *c) {
    Progress progress = travel(c, c->home, RUN_SPEED);
    if (progress == ARRIVED) {
        c->foe_health = 0;
        enter(c, HEALING, 0);
        heal(c);
    } else if (progress == LOST) {
        if (c->foe_health > 0) fight(c);
        else keep_watch(c);
    }
}

static void start_flight(Creature *c) {
    set_off(c, FLEEING);
    flee(c);
}

static void panic(Creature *c) {
    if (now >= c->next_cry) animate(c, CRYING, CRY, 6);
    else start_flight(c);
}

static inline bool interrupt(Creature *c) {
    State state = c->state;
    if (c->health <= 0 && state > LYING) animate(c, DYING, DIE, 24);
    else if (c->is_staggered && state > STAGGERING) animate(c, STAGGERING, STAGGER, 10);
    else if (c->health < 30 && state > HEALING) panic(c);
    else if (c->foe_health > 0 && state > CHASING) fight(c);
    else if (state >= SMASHING && state <= CHASING && c->foe_health <= 0) keep_watch(c);
    else if (c->has_heard && state > NEXT_SEARCH) animate(c, ALERTED, ALERT, 8);
    else if (state > NEXT_LEG && now >= c->next_patrol) start_patrol(c);
    else return false;
    return true;
}

static inline void think(Creature *c) {
    if (interrupt(c) || now < c->wake) return;
    switch ((State)c->state) {
    case DYING: animate(c, LYING, LOOT, 2 * SECOND); break;
    case LYING:
        c->at = c->home;
        c->health = 100;
        c->foe_health = 0;
        c->has_heard = c->is_staggered = false;
        finish(c);
        break;
    case STAGGERING: c->is_staggered = false; finish(c); break;
    case CRYING: c->next_cry = now + 20 * SECOND; start_flight(c); break;
    case FLEEING: flee(c); break;
    case HEALING: heal(c); break;
    case SMASHING:
        if (hit(c, 30)) animate(c, AFTER_SMASH, RECOVER, 6);
        else jab_or_block(c);
        break;
    case AFTER_SMASH: c->next_smash = now + 4 * SECOND; finish(c); break;
    case JABBING:
        if (hit(c, 10)) animate(c, AFTER_JAB, RECOVER, 6);
        else animate(c, BLOCKING, BLOCK, 16);
        break;
    case AFTER_JAB: enter(c, --c->rounds_left ? NEXT_JAB : DECIDING, 0); break;
    case NEXT_JAB: animate(c, JABBING, JAB, 5); break;
    case BLOCKING: c->stamina += 25; finish(c); break;
    case AIMING:
        c->arrows--;
        c->foe_health -= 15;
        c->next_shot = now + 3 * SECOND;
        finish(c);
        break;
    case CHASING: chase(c); break;
    case ALERTED:
        set_off(c, APPROACHING);
        c->rounds_left = 3;
        /* fall through */
    case APPROACHING:
        if (travel(c, c->noise, WALK_SPEED) == UNDER_WAY) break;
        /* fall through */
    case NEXT_SEARCH: animate(c, SEARCHING, SEARCH, 10); break;
    case SEARCHING:
        if (next_random(&seed, 4) == 0) {
            c->arrows = min(c->arrows + 2, 6);
        } else if (--c->rounds_left) {
            enter(c, NEXT_SEARCH, 0);
            break;
        }
        c->has_heard = false;
        finish(c);
        break;
    case PATROLLING: patrol(c); break;
    case LOOKING:
        if (--c->rounds_left) enter(c, NEXT_LEG, 0);
        else c->next_patrol = now + 8 * SECOND, finish(c);
        break;
    case NEXT_LEG: start_leg(c); break;
    case SITTING:
        enter(c, RESTING, 0);
        /* fall through */
    case RESTING:
        if (c->stamina < 100) c->stamina += 2;
        else animate(c, STANDING, STAND, 12);
        break;
    case FLETCHING: c->arrows++; finish(c); break;
    case FIDGETING: enter(c, LOITERING, SECOND); break;
    case STANDING:
    case LOITERING: finish(c); break;
    case DECIDING: idle(c); break;
    }
}

static void sense(Creature *c, int kind, int dx, int dy) {
    if (c->health <= 0) return;
    if (kind < 4) {
        if (!c->has_heard) c->noise = (Point){c->home.x + dx, c->home.y + dy};
        c->has_heard = true;
    } else if (kind < 6) {
        c->foe = (Point){c->home.x + dx, c->home.y + dy};
        if (c->foe_health <= 0) c->foe_health = 60;
    } else if (c->state != BLOCKING) {
        int damage = 5 + abs(dx) % 40;
        c->health -= damage;
        if (damage >= 25) c->is_staggered = true;
    }
}

SETUP {
    seed = 1;
    now = total = chasers = 0;
    for (int i = 0; i < CREATURES; i++) {
        Point home = {200 + i % 40 * 25, 200 + i / 40 * 25};
        creatures[i] = (Creature){.health = 100, .stamina = 100, .arrows = 3, .at = home, .home = home};
        start_patrol(&creatures[i]);
    }
}

RUN {
    now++;
    for (int i = 0; i < CREATURES; i++) think(&creatures[i]);
    engine->report(engine, total);
    engine->report(engine, chasers);
    total = 0;
    for (int i = 0; i < STIMULI; i++) {
        int who = next_random(&seed, CREATURES), kind = next_random(&seed, 10);
        int dx = offset(TERRITORY), dy = offset(TERRITORY);
        sense(&creatures[who], kind, dx, dy);
    }
}
