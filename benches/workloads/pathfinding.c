#include "peer.h"
#include <stdlib.h>

enum { SIDE = 128, CELLS = SIDE * SIDE, FAR = 1000000 };
static const int STEP_X[] = {1, -1, 0, 0}, STEP_Y[] = {0, 0, 1, -1};

typedef struct {
    int estimate, cell;
} Open;

static int toll[CELLS], cost[CELLS], open_count;
static Open open[CELLS];

static void add_open(Open item) {
    int at = open_count++;
    while (at > 0) {
        int parent = (at - 1) / 2;
        if (open[parent].estimate <= item.estimate) break;
        open[at] = open[parent];
        at = parent;
    }
    open[at] = item;
}

static Open take_best(void) {
    Open best = open[0], item = open[--open_count];
    int count = open_count, at = 0;
    if (count == 0) return best;
    while (2 * at + 1 < count) {
        int child = 2 * at + 1;
        if (child + 1 < count && open[child + 1].estimate < open[child].estimate) child++;
        if (item.estimate <= open[child].estimate) break;
        open[at] = open[child];
        at = child;
    }
    open[at] = item;
    return best;
}

static int search(int from, int goal_x, int goal_y) {
    for (int cell = 0; cell < CELLS; cell++) cost[cell] = FAR;
    open_count = 0;
    cost[from] = 0;
    add_open((Open){0, from});
    while (open_count > 0) {
        int cell = take_best().cell;
        if (cell == goal_y * SIDE + goal_x) return cost[cell];
        for (int way = 0; way < 4; way++) {
            int x = cell % SIDE + STEP_X[way], y = cell / SIDE + STEP_Y[way];
            if (x < 0 || x >= SIDE || y < 0 || y >= SIDE) continue;
            int next = y * SIDE + x, so_far = cost[cell] + toll[next];
            if (toll[next] == 0 || so_far >= cost[next]) continue;
            cost[next] = so_far;
            add_open((Open){so_far + abs(goal_x - x) + abs(goal_y - y), next});
        }
    }
    return -1;
}

SETUP {
    int32_t seed = 1;
    for (int cell = 0; cell < CELLS; cell++) toll[cell] = next_random(&seed, 4);
}

RUN {
    for (int trip = 1; trip <= 4; trip++) engine->report(engine, search(trip * 20 * SIDE + 9, SIDE - 5, SIDE - trip * 25));
}
