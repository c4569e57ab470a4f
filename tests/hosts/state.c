/* Reloading, saves, snapshots and recording from C. It needs counter.cw as old.so, and a later version as new.so. */
#include "cuewire.h"
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n%s\n", __LINE__, #holds, cw_last_error()), exit(1)))
#define OK(call) CHECK((call) == CW_OK)

static cw_world *world;
static cw_action restored;
static char save[4096], snapshot[1 << 16];
static size_t save_size;

static int32_t step(void *user, float size, const char *note) {
    uint64_t hash;
    CHECK(user == save && size == 1.5f && strcmp(note, "hop") == 0 && cw_state_hash(world, &hash) == CW_BUSY);
    return 2;
}

static void walk(void *user, cw_action action) { (void)user, (void)action; }

static void note_action(void *user, const cw_running_action *action) {
    CHECK(user == snapshot && strcmp(action->name, "walk") == 0);
    restored = action->action;
}

static void show_loss(void *user, const cw_change *change) {
    CHECK(user == NULL && change->count == 1 && strcmp(change->script, "Main") == 0 && strstr(change->text, change->subject));
    if (strcmp(change->kind, "kept") != 0) puts(change->text);
}

static void print(void *user, const char *text, size_t length, cw_bool line_ends) {
    (void)user, (void)length, (void)line_ends;
    puts(text);
}

static cw_bool keep(void *user, const void *bytes, size_t size) {
    memcpy(save, bytes, save_size = size);
    return user != NULL;
}

static cw_bool write_to(void *file, const void *bytes, size_t size) { return fwrite(bytes, 1, size, (FILE *)file) == size; }

int main(void) {
    const int32_t steps = 9;
    FILE *recording = fopen("game.cwr", "wb");
    cw_program *older, *newer;
    cw_config config;
    cw_library library;
    cw_object main;
    cw_instance instance;
    uint64_t before, after;
    size_t size, used;
    OK(cw_config_init(&config, sizeof config));
    config.on_print = print;
    OK(cw_world_create(&config, &world));
    OK(cw_record(world, write_to, recording));
    OK(cw_bind_native(world, "step", "(float, string) -> int", (cw_function)step, save));
    OK(cw_bind_action(world, "walk", "(action -> int)", (cw_function)walk, walk, NULL));
    OK(cw_program_open("old.so", &older) || cw_program_open("new.so", &newer));
    OK(cw_load(world, older, &library));
    OK(cw_add_object(world, "main", 1, &main));
    OK(cw_spawn(world, "Main", main, NULL, 0, 0, &instance));
    OK(cw_frame(world, 0.1));

    OK(cw_snapshot_size(world, &size) || cw_state_hash(world, &before));
    CHECK(cw_snapshot(world, snapshot, size - 1, &used) == CW_OUT_OF_MEMORY);
    OK(cw_snapshot(world, snapshot, sizeof snapshot, &used));
    OK(cw_frame(world, 0.1));
    CHECK(used == size && cw_restore(world, snapshot, size - 1, NULL, NULL) == CW_LOAD_FAILED);
    OK(cw_restore(world, snapshot, size, note_action, snapshot) || cw_state_hash(world, &after));
    CHECK(before == after && restored != 0);
    OK(cw_frame(world, 0.1));

    CHECK(cw_reload(world, library, NULL) == CW_INVALID_ARGUMENT && cw_reload(world, library + 1, newer) == CW_STALE);
    OK(cw_reload(world, library, newer) || cw_for_each_change(world, show_loss, NULL));
    CHECK(cw_restore(world, snapshot, size, NULL, NULL) == CW_MISMATCH);
    OK(cw_finish(world, restored, &steps, sizeof steps));
    OK(cw_frame(world, 0.1));

    CHECK(cw_save(world, keep, NULL) == CW_WRITE_FAILED);
    OK(cw_save(world, keep, save));
    CHECK(cw_load_save(world, save, save_size) == CW_BUSY);
    OK(cw_set(world, instance, "count", "long", &before, sizeof before));
    OK(cw_despawn(world, instance) || cw_run_queue(world));
    CHECK(cw_load_save(world, save, save_size - 1) == CW_LOAD_FAILED);
    OK(cw_load_save(world, save, save_size));
    OK(cw_spawn(world, "Main", main, NULL, 0, 0, NULL));
    OK(cw_frame(world, 0.1));

    OK(cw_stop_recording(world) || cw_world_destroy(world));
    cw_program_release(older);
    cw_program_release(newer);
    return fclose(recording);
}
