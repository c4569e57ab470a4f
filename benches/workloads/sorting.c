#include "peer.h"
#include <string.h>

enum { COUNT = 10000 };

typedef struct {
    int distance, id, health, threat;
} Target;

static Target unsorted[COUNT], sorted[COUNT];

static void insertion_sort(Target *targets, int first, int last) {
    for (int i = first + 1; i <= last; i++) {
        Target moved = targets[i];
        int at = i;
        while (at > first && targets[at - 1].distance > moved.distance) {
            targets[at] = targets[at - 1];
            at--;
        }
        targets[at] = moved;
    }
}

static void sort(Target *targets, int first, int last) {
    if (last - first < 12) {
        insertion_sort(targets, first, last);
        return;
    }
    int pivot = targets[(first + last) / 2].distance, low = first, high = last;
    while (low <= high) {
        while (targets[low].distance < pivot) low++;
        while (targets[high].distance > pivot) high--;
        if (low <= high) {
            Target kept = targets[low];
            targets[low++] = targets[high];
            targets[high--] = kept;
        }
    }
    sort(targets, first, high);
    sort(targets, low, last);
}

SETUP {
    int32_t seed = 1;
    for (int id = 0; id < COUNT; id++) unsorted[id] = (Target){next_random(&seed, 100000), id, 100, id % 7};
}

RUN {
    memcpy(sorted, unsorted, sizeof sorted);
    sort(sorted, 0, COUNT - 1);
    for (int i = 0; i < COUNT; i += 100) engine->report(engine, sorted[i].id);
}
