/* The profiler from C. It needs a main.so whose Tick handler prints twice(1.5). */
#include "cuewire.h"
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n%s\n", __LINE__, #holds, cw_last_error()), exit(1)))
#define OK(call) CHECK((call) == CW_OK)

static cw_world *world;
static const char *names[16];

static float twice(void *user, float x) {
    CHECK(user == names && cw_stop_profiling(world) == CW_BUSY);
    return 2 * x;
}

static void print(void *user, const char *text, size_t length, cw_bool line_ends) {
    (void)user, (void)length, (void)line_ends;
    puts(text);
}

static void begin(void *user, uint32_t id, const char *name) {
    CHECK(user == names && id < 16);
    printf("(%s", names[id] = name);
}

static void end(void *user, uint32_t id, const char *name) {
    CHECK(user == names && names[id] == name);
    putchar(')');
}

static void show_handler(void *user, const cw_profile_row *row) {
    CHECK(user == NULL && row->calls == 1 && row->timed_frames == 1 && row->worst_frame == 1);
    CHECK(row->worst_nanoseconds == row->nanoseconds);
    if (strcmp(row->name, "Main: on Tick") == 0)
        printf("%s of %s: %d of %d, %s advice\n", row->kind, row->script, (int)row->passed, (int)row->tested,
               *row->advice ? "with" : "without");
}

static cw_bool starts_with(void *start, const void *bytes, size_t size) {
    return size > strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

int main(void) {
    cw_profile_options options = {1, 100, begin, end, names};
    cw_program *program;
    cw_config config;
    cw_library library;
    cw_instance instance;
    OK(cw_config_init(&config, sizeof config));
    config.on_print = print;
    OK(cw_world_create(&config, &world));
    OK(cw_bind_native(world, "twice", "(float) -> float", (cw_function)twice, names));
    OK(cw_program_open("main.so", &program) || cw_load(world, program, &library));
    OK(cw_spawn(world, "Main", 0, NULL, 0, 0, &instance));
    CHECK(cw_for_each_profile_row(world, show_handler, NULL) == CW_NOT_FOUND);

    OK(cw_start_profiling(world, NULL) || cw_start_profiling(world, &options));
    OK(cw_frame(world, 0.1));
    OK(cw_for_each_profile_row(world, show_handler, NULL));
    OK(cw_write_profile(world, CW_PROFILE_TABLE, starts_with, "frames: 1"));
    OK(cw_write_profile(world, CW_PROFILE_TRACE, starts_with, "{"));
    CHECK(cw_write_profile(world, CW_PROFILE_TABLE, starts_with, "{") == CW_WRITE_FAILED);
    CHECK(cw_write_profile(world, 2, starts_with, "") == CW_INVALID_ARGUMENT);
    CHECK(cw_for_each_profile_row(world, NULL, NULL) == CW_INVALID_ARGUMENT);

    OK(cw_stop_profiling(world) || cw_frame(world, 0.1));
    cw_program_release(program);
    cw_world_destroy(world);
    return 0;
}
