/* What a workload in C, and the runner of each Lua, offers the benchmarks. `../suite/engine.rs` is the other side. */
#include <stddef.h>
#include <stdint.h>

/* The natives that every workload has. Each but `add` writes to a log, whose hash is the checksum. */
typedef struct Engine {
    void (*print)(const struct Engine *, const char *text, size_t length);
    void (*report)(const struct Engine *, int32_t value);
    void (*play)(const struct Engine *, int32_t object, int32_t clip);
    int32_t (*add)(const struct Engine *, int32_t a, int32_t b);
} Engine;

enum { DAMAGED, ZONE_ENTERED };

typedef struct {
    int32_t kind, target, other, amount;
} Event;

/* Makes what the workload starts with, and is not timed. Only a level has counts: pots, barrels, creatures, triggers. */
void setup(const Engine *engine, const int32_t counts[4]);
/* Delivers the events, then does the work or ticks. */
void run(const Engine *engine, const Event *events, size_t event_count);

#define SETUP void setup(const Engine *engine, const int32_t counts[4])
#define RUN void run(const Engine *engine, const Event *events, size_t event_count)

/* The generator that fills each workload's input. Its products fit in a Lua number. */
static inline int32_t next_random(int32_t *seed, int32_t below) {
    *seed = (int32_t)((int64_t)*seed * 16807 % 2147483647);
    return *seed % below;
}
