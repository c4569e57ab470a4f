/* The C API, as C99 and as C++. Its arguments: a library built from every_type.cw, and a file that is none. */
#include "every_type.h"
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) \
    ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\nlast error: %s\nlog: %s\n", __LINE__, #holds, cw_last_error(), logged), exit(1)))
#define GIVES(status, call) CHECK((call) == (status))
#define OK(call) GIVES(CW_OK, call)
#define SAYS(words) CHECK(strstr(cw_last_error(), words))
#define LOGGED(text) (CHECK(strcmp(logged, text) == 0), logged[0] = 0)

static char logged[4096];
static cw_world *world;
static cw_program *program;
static every_type_events events;
static cw_object hero;
static cw_instance first, second;
static cw_counts last_frame;
static cw_action errand;
static int takes, meddles;

static void on_print(void *user, const char *text, size_t length, cw_bool line_ends) {
    CHECK(user == logged && strlen(text) == length && line_ends);
    strcat(strcat(logged, text), "\n");
}

static void on_fault(void *user, const cw_fault *fault) {
    CHECK(user == logged && fault->instance == first && fault->object == hero && fault->column > 1);
    sprintf(logged + strlen(logged), "%s %s:%u %s: %s\n", fault->kind, fault->file, fault->line, fault->script, fault->message);
}

static void on_frame_end(void *user, const cw_counts *counts) {
    (void)user;
    last_frame = *counts;
}

static cw_bool resolve(void *user, const char *path, uint64_t *id) {
    (void)user;
    GIVES(CW_BUSY, cw_frame(world, 0));
    *id = 77;
    return strcmp(path, "hero") == 0;
}

static void take(void *user, cw_bool flag, int32_t count, int64_t big, float weight, double exact, const cw_vec3 *at, cw_name tag,
                 cw_object who, every_type_Rune rune, const char *note, const every_type_Loot *loot, const every_type_float_array2 *pair) {
    CHECK(user == &takes && flag == 1 && count == -2 && big == -5000000000LL && weight == 1.5f && exact == 0.1 && at->z == 3);
    CHECK(tag == cw_name_of("axe") && who == hero && rune == every_type_Rune_Blue && pair->items[1] == 8);
    CHECK(strcmp(note, "gr\303\266\303\237e") == 0 && cw_argument_length(note) == 7);
    CHECK(loot->rare && loot->counts.length == 1 && loot->counts.items[0] == 4 && strcmp(loot->label.text, "gem") == 0);
    takes++;
    if (meddles > 0) {
        const int32_t least = 100;
        meddles--;
        GIVES(CW_BUSY, cw_frame(world, 0));
        GIVES(CW_BUSY, cw_run_queue(world));
        GIVES(CW_BUSY, cw_load(world, program, NULL));
        GIVES(CW_BUSY, cw_world_destroy(world));
        OK(cw_set(world, second, "least", "int", &least, sizeof least));
    }
}

static void give_loot(void *user, every_type_Rune rune, every_type_Loot *result) {
    (void)user;
    result->rune = rune;
    result->counts.length = rune == every_type_Rune_Red ? 99 : 1;
    result->counts.items[0] = 6;
    OK(cw_string_set(&result->label, 6, "ore"));
}

static every_type_Rune give_rune(void *user, int32_t position) { return (void)user, position; }
static void give_vector(void *user, float scale, cw_vec3 *result) { (void)user, result->y = scale; }
static cw_bool give_flag(void *user, int32_t count) { return (void)user, count * 128; }

/* With no zero at the end: the runtime adds it. */
static void give_text(void *user, every_type_string8 *result) {
    (void)user;
    memset(result->text, 'z', sizeof result->text);
    result->length = 2;
}

static void change(void *user, int32_t *count, every_type_string6 *label, cw_vec3 *at) {
    (void)user;
    *count += 10;
    label->text[0] = 'E';
    at->x = -at->z;
}

static double delete_(void *user, cw_object object, int32_t result) {
    (void)user;
    if (object != CW_NONE) OK(cw_fail(world, "it is in use"));
    return result + 0.5;
}

static void fetch(void *user, cw_action action, cw_object from, every_type_Rune rune) {
    CHECK(user == &takes && action != 0 && action != errand && from == hero && rune == every_type_Rune_Blue);
    errand = action;
}

static void cancel_fetch(void *user, cw_action action) {
    CHECK(user == &takes && action == errand);
    strcat(logged, "cancelled\n");
}

static void log_wait(void *user, const cw_wait *wait) {
    sprintf((char *)user + strlen(logged), "%s %s %s %g at %u\n", wait->script, wait->kind, wait->name, wait->left, wait->line);
}

static void log_state(void *user, const cw_state *state) {
    CHECK(state->object == hero);
    sprintf((char *)user + strlen(logged), "%s in %s\n", state->script, state->state);
}

static every_type_Everything everything(void) {
    every_type_Everything fields;
    memset(&fields, 0, sizeof fields);
    fields.flag = true, fields.count = -2, fields.big = -5000000000LL, fields.weight = 1.5f, fields.exact = 0.1, fields.at.z = 3;
    fields.tag = cw_name_of("axe"), fields.who = hero, fields.rune = every_type_Rune_Blue, fields.pair.items[1] = 8;
    fields.loot.rare = true, fields.loot.counts.length = 1, fields.loot.counts.items[0] = 4;
    OK(cw_string_set(&fields.note, 12, "gr\303\266\303\237e"));
    OK(cw_string_set(&fields.loot.label, 6, "gem"));
    return fields;
}

static void *create_world(void) {
    cw_config config;
    GIVES(CW_MISMATCH, cw_config_init(&config, sizeof config - 8));
    OK(cw_config_init(&config, sizeof config));
    CHECK(config.budget == 10000000 && config.queue_entries == 65536 && config.storm_budgets == 10 && config.starts_per_frame == 0);
    config.user = logged, config.on_print = on_print, config.on_fault = on_fault, config.on_frame_end = on_frame_end, config.resolve = resolve;
    config.queue_entries = 0;
    GIVES(CW_INVALID_ARGUMENT, cw_world_create(&config, &world));
    SAYS("queue_entries");
    config.queue_entries = 8, config.inbox_bytes = 1024, config.heap_bytes = 65536, config.max_instances = config.max_objects = 10;
    config.starts_per_frame = 1;
    OK(cw_memory_needed(&config, &config.memory_size));
    char *memory = (char *)malloc(config.memory_size + 1);
    memset(memory, 0xAB, config.memory_size + 1);
    config.memory = memory + 1;
    config.memory_size--;
    GIVES(CW_OUT_OF_MEMORY, cw_world_create(&config, &world));
    config.memory_size++;
    OK(cw_world_create(&config, &world));
    return memory;
}

static void loading_is_checked(const char *library, const char *foreign, every_type_natives natives) {
    natives.delete_ = NULL;
    GIVES(CW_LOAD_FAILED, cw_program_open(foreign, &program));
    SAYS("not a library that `cuewire build` made");
    OK(cw_program_open(library, &program));
    OK(every_type_bind(world, &natives, &takes, &events));
    GIVES(CW_NOT_FOUND, every_type_post_Nothing(&events));
    OK(cw_bind_native(world, "health", "(object) -> int", (cw_function)give_rune, NULL));
    GIVES(CW_LOAD_FAILED, cw_load(world, program, NULL));
    SAYS("the native `delete(object, int) -> double` has no body");
    SAYS("`health` is `(object) -> float` in the scripts, but the host has `(object) -> int`");
}

static void values_cross_both_ways(void) {
    const int32_t least = -5;
    const cw_param params[] = {{"least", "int", &least, sizeof least}, {"label", "string", "other", 0}};
    every_type_Everything e = everything();
    every_type_Loot loot;
    char label[7];
    int32_t heard;
    OK(cw_spawn(world, "Echo", hero, params, 1, 0, &first));
    GIVES(CW_BUSY, cw_get(world, first, "heard", "int", &heard, sizeof heard));
    OK(every_type_post_Nothing(&events));
    /* It is spawned after that post, so it does not hear it. */
    OK(cw_spawn(world, "Echo", CW_NONE, params, 2, 0, &second));
    OK(every_type_post_Everything_to(&events, hero, e.flag, e.count, e.big, e.weight, e.exact, e.at, e.tag, e.who, e.rune, e.note.text, &e.loot, &e.pair));
    OK(cw_frame(world, 0.1));
    LOGGED("Loot(kind: , rune: Blue, rare: false, counts: [6], label: ore) Green (0.0, 2.0, 0.0) true zz\n11 Echo (-3.0, 2.0, 3.0) 3.5 75.0\n");
    CHECK(takes == 1 && last_frame.events == 5 && last_frame.handlers_run == 2 && last_frame.faults == 0);
    OK(cw_get(world, first, "loot", every_type_Loot_TYPE, &loot, sizeof loot));
    OK(cw_get(world, second, "label", "string", label, sizeof label));
    CHECK(loot.counts.items[0] == 4 && strcmp(label, "other") == 0);

    /* The first listener raises the second's threshold, which takes effect after that event. */
    meddles = 1;
    OK(cw_post(world, events.Everything, &e, sizeof e));
    OK(cw_post(world, events.Everything, &e, sizeof e));
    OK(cw_run_queue(world));
    CHECK(takes == 4);
}

static void bad_results_are_faults(void) {
    OK(every_type_post_Gru00f6u00dfe_to(&events, hero, 3, 1, 2, 3));
    OK(cw_run_queue(world));
    LOGGED("native every_type.cw:46 Echo: the native `give_rune` gave a number that is not in its enum\n"
           "native every_type.cw:46 Echo: the native `delete` failed: it is in use\n"
           "native every_type.cw:46 Echo: the native `give_loot` failed: a list is longer than its capacity\n"
           "Red 0.0 5\n");
}

static void bad_values_are_refused(void) {
    const float wrong = 1;
    const cw_param params[] = {{"least", "float", &wrong, 4}, {"lest", "int", &wrong, 4}, {"least", "int", &wrong, 8}, {"label", "string", "too long", 0}};
    every_type_Everything e;
    char small[2];
    int status, posts = 0;
    e = everything(), memset(&e.flag, 2, 1);
    GIVES(CW_INVALID_VALUE, cw_post(world, events.Everything, &e, sizeof e));
    e = everything(), e.loot.rune = -1;
    GIVES(CW_INVALID_VALUE, cw_post(world, events.Everything, &e, sizeof e));
    e = everything(), e.note.length = 13;
    GIVES(CW_INVALID_VALUE, cw_post(world, events.Everything, &e, sizeof e));
    e = everything(), e.note.length = 3;
    GIVES(CW_INVALID_VALUE, cw_post(world, events.Everything, &e, sizeof e));
    SAYS("UTF-8");
    e = everything(), e.loot.counts.length = 4;
    GIVES(CW_INVALID_VALUE, cw_set(world, first, "loot", every_type_Loot_TYPE, &e.loot, sizeof e.loot));
    GIVES(CW_MISMATCH, cw_post(world, events.Everything, &e, sizeof e - 1));
    GIVES(CW_NOT_FOUND, cw_post(world, 999, &e, sizeof e));
    GIVES(CW_NOT_FOUND, cw_post(world, 0, &wrong, sizeof wrong));
    GIVES(CW_MISMATCH, cw_spawn(world, "Echo", hero, &params[0], 1, 0, NULL));
    GIVES(CW_NOT_FOUND, cw_spawn(world, "Echo", hero, &params[1], 1, 0, NULL));
    SAYS("`Echo` has no param `lest`");
    GIVES(CW_MISMATCH, cw_spawn(world, "Echo", hero, &params[2], 1, 0, NULL));
    GIVES(CW_INVALID_VALUE, cw_spawn(world, "Echo", hero, &params[3], 1, 0, NULL));
    GIVES(CW_NOT_FOUND, cw_spawn(world, "Eco", hero, NULL, 0, 0, NULL));
    GIVES(CW_INVALID_VALUE, cw_add_object(world, "\377", 1, NULL));
    GIVES(CW_MISMATCH, cw_get(world, first, "label", "string", small, sizeof small));
    GIVES(CW_INVALID_ARGUMENT, cw_frame(world, -1));
    GIVES(CW_BUSY, cw_fail(world, "from no native"));

    e = everything();
    takes = 0;
    while ((status = cw_post(world, events.Everything, &e, sizeof e)) == CW_OK) posts++;
    CHECK(status == CW_QUEUE_FULL && posts > 0);
    OK(cw_run_queue(world));
    CHECK(takes == posts);
}

static void actions_end_once(void) {
    const every_type_Loot loot = everything().loot;
    const cw_instance echo = first;
    OK(cw_spawn(world, "Courier", hero, NULL, 0, 0, &first));
    OK(cw_frame(world, 0.1));
    OK(cw_for_each_state(world, log_state, logged));
    OK(cw_for_each_wait(world, log_wait, logged));
    LOGGED("Courier in Out\nCourier action fetch 0 at 57\n");
    const cw_action finished = errand;
    OK(every_type_finish_fetch(world, finished, &loot));
    OK(every_type_finish_fetch(world, finished, &loot));
    OK(cw_frame(world, 0.1));
    OK(cw_for_each_wait(world, log_wait, logged));
    LOGGED("gem\nCourier frames  1 at 52\n");

    OK(cw_frame(world, 0.1));
    OK(every_type_finish_fetch(world, finished, &loot));
    OK(cw_finish(world, UINT64_MAX, NULL, 0));
    OK(cw_frame(world, 0.1));
    LOGGED("");
    OK(cw_finish(world, errand, &loot, 1));
    OK(cw_frame(world, 0.1));
    CHECK(strstr(logged, "native every_type.cw:57 Courier: the native `fetch` failed"));
    logged[0] = 0;

    OK(cw_frame(world, 0.1));
    OK(cw_despawn(world, first));
    OK(cw_run_queue(world));
    OK(every_type_finish_fetch(world, errand, &loot));
    OK(cw_frame(world, 0.1));
    LOGGED("cancelled\n");
    first = echo;
}

static void null_is_refused(void) {
    cw_event event;
    uint64_t id;
    const cw_param nameless = {NULL, "int", &id, 4}, valueless = {"least", "int", NULL, 4};
    const cw_status statuses[] = {
        cw_frame(NULL, 0), cw_post(NULL, 1, NULL, 0), cw_world_destroy(NULL), cw_world_create(NULL, NULL), cw_config_init(NULL, 0),
        cw_memory_needed(NULL, NULL), cw_program_open(NULL, &program), cw_program_linked(NULL, &program), cw_load(world, NULL, NULL),
        cw_bind_native(world, "take", "()", NULL, NULL), cw_declare_event(world, "Hit", NULL, &event), cw_add_name(world, NULL),
        cw_post(world, events.Everything, NULL, sizeof(every_type_Everything)), cw_object_at(world, "hero", NULL),
        cw_object_id(world, hero, NULL), cw_spawn(world, NULL, hero, NULL, 0, 0, NULL), cw_spawn(world, "Echo", hero, NULL, 1, 0, NULL),
        cw_spawn(world, "Echo", hero, &nameless, 1, 0, NULL), cw_spawn(world, "Echo", hero, &valueless, 1, 0, NULL),
        cw_get(world, first, "heard", "int", NULL, 4), cw_set(world, first, "heard", NULL, &id, 4), cw_string_set(NULL, 1, ""),
        cw_statistics(NULL, NULL, NULL), cw_find_instance(world, NULL, hero, &id), cw_finish(NULL, 1, NULL, 0),
        cw_finish(world, 1, NULL, 4), cw_for_each_wait(world, NULL, NULL), cw_for_each_state(world, NULL, NULL),
        cw_bind_action(world, "bow", "(action)", (cw_function)fetch, NULL, NULL),
    };
    for (size_t index = 0; index < sizeof statuses / sizeof *statuses; index++) GIVES(CW_INVALID_ARGUMENT, statuses[index]);
    cw_program_release(NULL);
}

static void handles_go_stale(cw_library library) {
    cw_memory memory;
    cw_instance found;
    const char *path;
    uint64_t id;
    OK(cw_find_instance(world, "Echo", hero, &found));
    OK(cw_object_path(world, hero, &path));
    CHECK(found == first && strcmp(path, "hero") == 0);
    OK(cw_destroy_object(world, hero));
    GIVES(CW_STALE, cw_object_id(world, hero, &id));
    GIVES(CW_STALE, cw_object_id(world, UINT64_MAX, &id));
    GIVES(CW_STALE, cw_destroy_object(world, hero));
    GIVES(CW_STALE, every_type_post_Nothing_to(&events, hero));
    GIVES(CW_STALE, cw_spawn(world, "Echo", hero, NULL, 0, 0, NULL));
    OK(cw_despawn(world, second));
    OK(cw_spawn(world, "Echo", CW_NONE, NULL, 0, CW_NOT_URGENT, NULL));
    OK(cw_spawn(world, "Echo", CW_NONE, NULL, 0, CW_NOT_URGENT, NULL));
    OK(cw_frame(world, 0.1));
    LOGGED("hero stops\nnone stops\n");
    GIVES(CW_STALE, cw_despawn(world, first));
    GIVES(CW_STALE, cw_set(world, second, "heard", "int", &id, 4));
    /* One of the two has started. */
    OK(cw_unload(world, library));
    LOGGED("none stops\n");
    GIVES(CW_STALE, cw_unload(world, library));
    OK(cw_statistics(world, NULL, &memory));
    CHECK(memory.instances == 0 && memory.objects == 0 && memory.used_bytes == 0);
}

int main(int count, char **arguments) {
    const every_type_natives natives = {take, give_loot, give_rune, give_vector, give_flag, give_text, change, delete_, NULL,
                                        fetch, cancel_fetch, NULL, NULL};
    cw_library library;
    uint64_t id;
    CHECK(count == 3);
    void *memory = create_world();
    loading_is_checked(arguments[1], arguments[2], natives);
    OK(cw_world_destroy(world));
    free(memory);

    memory = create_world();
    OK(every_type_bind(world, &natives, &takes, &events));
    OK(cw_load(world, program, &library));
    GIVES(CW_NOT_FOUND, cw_object_at(world, "nobody", &hero));
    OK(cw_object_at(world, "hero", &hero));
    OK(cw_object_id(world, hero, &id));
    CHECK(id == 77);
    values_cross_both_ways();
    bad_results_are_faults();
    bad_values_are_refused();
    actions_end_once();
    null_is_refused();
    cw_program_release(program);
    handles_go_stale(library);
    OK(cw_world_destroy(world));
    free(memory);
    puts("all passed");
    return 0;
}
