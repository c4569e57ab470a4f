/* A game whose objects have GUIDs, on the project that `cuewire new` makes. Its door has moved since the build. */
#include "cuewire.h"
#include <stdio.h>
#include <stdlib.h>

#define OK(call) ((call) == CW_OK ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, cw_last_error()), exit(1)))

static cw_world *world;
static const char *door_guid;
static bool has_streamed_in;

static cw_bool resolve(void *user, const char *path, const char *guid, uint64_t *id) {
    (void)user;
    if (has_streamed_in && strcmp(guid, door_guid) == 0) {
        OK(cw_add_object_with_guid(world, "tower/hatch", guid, 7, NULL));
        return false;
    }
    *id = strlen(path);
    return has_streamed_in;
}

static void play(void *user, cw_object target, cw_name anim) {
    const char *guid;
    (void)user;
    OK(cw_move_object(world, target, "tower/trapdoor"));
    OK(cw_object_guid(world, target, &guid));
    printf("%d %d\n", strcmp(guid, door_guid) == 0, anim == cw_name_of("swing"));
}

static void pause_animation(void *user, cw_object target) {
    (void)user, (void)target;
}

int main(int count, char **arguments) {
    cw_config config;
    cw_program *program;
    cw_library library;
    door_guid = arguments[count - 1];
    OK(cw_config_init(&config, sizeof config));
    config.resolve_with_guid = resolve;
    OK(cw_world_create(&config, &world));
    OK(cw_bind_native(world, "play", "(object, name)", (cw_function)play, NULL));
    OK(cw_bind_native(world, "pause", "(object)", (cw_function)pause_animation, NULL));
    OK(cw_program_open("build/scripts.so", &program));
    OK(cw_load(world, program, &library));
    OK(cw_start_scene(world, library, NULL, 0));
    OK(cw_resolve_references(world));
    OK(cw_frame(world, 1));
    printf("%d %d\n", cw_start_scene(world, library, "nowhere", 0), cw_start_scene(world, library, NULL, 2));
    has_streamed_in = true;
    OK(cw_start_scene(world, library, "scenes/level.gltf", CW_NOT_URGENT));
    OK(cw_frame(world, 1));
    OK(cw_frame(world, 1));
    cw_program_release(program);
    OK(cw_world_destroy(world));
    return 0;
}
