/* A small game in C, with its scripts linked in. See docs/embedding.md. */
#include "dungeon.h"
#include <stdio.h>
#include <stdlib.h>

CW_LINKED(cuewire_dungeon);

enum { HERO, PLATE, GATE, SPIKES, ENTITIES };

typedef struct game {
    cw_world *world;
    int health[ENTITIES];
} game;

static void check(cw_status status) {
    if (status != CW_OK) {
        fprintf(stderr, "%s\n", cw_last_error());
        exit(1);
    }
}

/* A native is never given none or a destroyed object, unless its parameter is an `object?`. */
static int entity_of(const game *self, cw_object object) {
    uint64_t id;
    check(cw_object_id(self->world, object, &id));
    return (int)id;
}

static void play(void *user, cw_object target, cw_name anim) {
    game *self = user;
    if (anim == cw_name_of("rise")) {
        printf("entity %d rises\n", entity_of(self, target));
    } else {
        cw_fail(self->world, "there is no such animation");
    }
}

static int32_t hurt(void *user, cw_object who, int32_t amount) {
    game *self = user;
    return self->health[entity_of(self, who)] -= amount;
}

static void show(void *user, const char *text) {
    (void)user;
    printf("[screen] %s\n", text);
}

int main(void) {
    game self = {NULL, {100}};
    const dungeon_natives natives = {.play = play, .hurt = hurt, .show = show};
    dungeon_events events;
    cw_program *program;
    check(cw_world_create(NULL, &self.world));
    check(dungeon_bind(self.world, &natives, &self, &events));
    check(cw_program_linked(&cuewire_dungeon, &program));
    check(cw_load(self.world, program, NULL));
    cw_program_release(program);

    const char *paths[ENTITIES] = {"hero", "hall/plate", "hall/gate", "hall/spikes"};
    cw_object objects[ENTITIES];
    for (int entity = 0; entity < ENTITIES; entity++) {
        check(cw_add_object(self.world, paths[entity], (uint64_t)entity, &objects[entity]));
    }
    const int32_t damage = 30;
    const cw_param spikes = {"damage", "int", &damage, sizeof damage};
    const cw_param plate = {"plate", "object", &objects[PLATE], sizeof(cw_object)};
    cw_instance gate;
    check(cw_spawn(self.world, "Spikes", objects[SPIKES], &spikes, 1, 0, NULL));
    check(cw_spawn(self.world, "Gate", objects[GATE], &plate, 1, 0, &gate));

    for (int frame = 1; frame <= 60; frame++) {
        if (frame == 10) check(dungeon_post_Stepped(&events, objects[SPIKES], objects[HERO], 80));
        if (frame == 20) check(dungeon_post_Stepped(&events, objects[PLATE], objects[HERO], 80));
        check(cw_frame(self.world, 1.0 / 60));
    }

    bool open;
    check(cw_get(self.world, gate, "open", "bool", &open, sizeof open));
    printf("the gate is %s\n", open ? "open" : "shut");
    check(cw_world_destroy(self.world));
    return 0;
}
