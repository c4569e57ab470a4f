/* Cuewire's C API, for C99 and C++. docs/embedding.md walks through it.
 *
 * Link cuewire_runtime to ship, or cuewire_dev to have cw_program_compile, cw_watcher and cw_debug_start as well.
 *
 * A world is used from one thread at a time, except that any thread may call cw_post, cw_post_to and cw_finish.
 * Separate worlds share nothing, and a handle means something only to the world that gave it.
 * Text is UTF-8 and ends in a zero byte. Nothing may throw or longjmp out of
 * a native or a callback. An `out` parameter may be NULL where the comment says so. */
#ifndef CUEWIRE_H
#define CUEWIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

typedef int32_t cw_status;
enum {
    CW_OK = 0,
    CW_INVALID_ARGUMENT = 1, /* a null pointer, or a number out of range */
    CW_INVALID_VALUE = 2,    /* a length, enum, bool or text that is no value of its type */
    CW_STALE = 3,            /* the object, instance or library is gone */
    CW_NOT_FOUND = 4,        /* no script, variable, event or object has that name */
    CW_MISMATCH = 5,         /* a type, size or signature differs from the script's */
    CW_QUEUE_FULL = 6,
    CW_OUT_OF_MEMORY = 7,
    CW_BUSY = 8,        /* not from inside a frame or a callback, or not before the instance starts */
    CW_LOAD_FAILED = 9, /* the program does not compile; or it, a save or a snapshot cannot be loaded */
    CW_INTERNAL = 10,   /* a bug in Cuewire */
    CW_WRITE_FAILED = 11
};

/* What went wrong in this thread's last call that failed. Valid until its next one that does. */
const char *cw_last_error(void);

/* ---- Values ---- */

typedef uint64_t cw_object;   /* a handle; stale for ever once its object is destroyed */
typedef uint64_t cw_instance; /* a handle; stale for ever once its instance is despawned */
typedef uint64_t cw_name;
typedef int32_t cw_bool; /* a native's bool parameter or result; in memory a bool is one byte */
typedef struct cw_vec3 {
    float x, y, z;
} cw_vec3;

#define CW_NONE ((cw_object)0)

cw_name cw_name_of(const char *text);

/* The length in bytes of a native's string argument, which may hold zero bytes before its end. */
static inline uint32_t cw_argument_length(const char *argument) {
    uint32_t length;
    memcpy(&length, argument - sizeof length, sizeof length);
    return length;
}

/* Fills in a script's string: a length, then room for `capacity` bytes and a zero. */
cw_status cw_string_set(void *string, uint32_t capacity, const char *text);

/* ---- Programs: compiled scripts, which any number of worlds can load ---- */

typedef struct cw_program cw_program;

/* Opens a library from `cuewire build -o level.so`. */
cw_status cw_program_open(const char *path, cw_program **out);

/* For an object file from `cuewire build -o level.o`, which is linked into the game:
 *     CW_LINKED(cuewire_level);
 *     cw_program_linked(&cuewire_level, &program); */
typedef struct cw_descriptor {
    uint64_t opaque[2];
} cw_descriptor;
#ifdef __cplusplus
#define CW_LINKED(symbol) extern "C" const cw_descriptor symbol
#else
#define CW_LINKED(symbol) extern const cw_descriptor symbol
#endif
cw_status cw_program_linked(const cw_descriptor *descriptor, cw_program **out);

/* In cuewire_dev only: compiles script files and folders, or a project, with the JIT. `on_message`, which may be NULL, is
 * given each error and warning as text. */
typedef void (*cw_message_fn)(void *user, const char *text, cw_bool is_error);
cw_status cw_program_compile(const char *const *paths, size_t path_count, cw_message_fn on_message, void *user,
                             cw_program **out);

/* In cuewire_dev only: compiles script files and folders on a thread of its own, at once and after each change. The paths
 * may instead be one built library, which is opened each time that it is rebuilt. */
typedef struct cw_watcher cw_watcher;
cw_status cw_watcher_create(const char *const *paths, size_t path_count, cw_watcher **out);
/* Sets `out` to the newest program, or to NULL if there is no new one; with `wait`, it first waits for a build. One with
 * errors gives CW_LOAD_FAILED, once. `on_message`, which may be NULL, is called on this thread. */
cw_status cw_watcher_take(cw_watcher *watcher, cw_bool wait, cw_message_fn on_message, void *user, cw_program **out);
/* NULL is ignored. */
void cw_watcher_destroy(cw_watcher *watcher);

/* A world that has loaded the program keeps it alive. NULL is ignored. */
void cw_program_release(cw_program *program);

/* ---- Worlds ---- */

typedef struct cw_world cw_world;

/* Its texts last until the callback returns. */
typedef struct cw_fault {
    const char *kind; /* such as "div_zero" */
    const char *message;
    const char *file;
    const char *script;
    const char *embed_path;
    const char *node; /* in a node graph, the node's id; else empty */
    const char *pin;  /* the pin of that node that is to blame; empty if none is */
    cw_instance instance;
    cw_object object;
    uint32_t line;
    uint32_t column;
} cw_fault;

typedef struct cw_counts {
    uint64_t events;
    uint64_t listeners;    /* times that an event reached a handler and an instance */
    uint64_t handlers_run; /* how many of those passed the `where` */
    uint64_t faults;
    uint64_t budget_spent;
} cw_counts;

typedef struct cw_memory {
    uint64_t reserved_bytes;
    uint64_t used_bytes;
    uint64_t instances;
    uint64_t objects;
    uint64_t queued; /* not counting posts that have yet to join the queue */
} cw_memory;

typedef struct cw_config {
    size_t size; /* set by cw_config_init */

    /* At least cw_memory_needed bytes, which must outlive the world. With NULL, the runtime maps its own. */
    void *memory;
    size_t memory_size;

    /* Each callback may be NULL. Prints then go to standard output, and faults to standard error. */
    void *user;
    /* A line of over 16 KiB comes in pieces, with line_ends set on the last. */
    void (*on_print)(void *user, const char *text, size_t length, cw_bool line_ends);
    void (*on_fault)(void *user, const cw_fault *fault);
    /* At the end of each frame, with the counts since the frame before it ended. */
    void (*on_frame_end)(void *user, const cw_counts *counts);
    /* Asked for a path that the world does not know. If an object is there, set its id and return true. */
    cw_bool (*resolve)(void *user, const char *path, uint64_t *id);
    /* Asked in its place, for a game whose objects have GUIDs. Where both are given the GUID decides, since the object may
     * have moved; either may be empty. An id makes the object known with this path and GUID. To give it the ones that it
     * really has, call cw_add_object_with_guid instead. */
    cw_bool (*resolve_with_guid)(void *user, const char *path, const char *guid, uint64_t *id);

    uint64_t budget; /* the work a handler may do; 0 for no limit */
    uint64_t seed;
    uint32_t heap_bytes; /* for instances, filter keys, globals, saved variables and paths */
    uint32_t max_instances;
    uint32_t max_objects;
    uint32_t queue_entries;
    uint32_t large_event_bytes; /* for queued events of over 56 bytes */
    uint32_t inbox_bytes;       /* for posts that have not joined the queue yet */
    uint32_t max_depth;         /* past it, an entry waits for the next frame */
    uint32_t storm_entries;
    uint32_t storm_budgets;
    uint32_t starts_per_frame; /* of spawns marked CW_NOT_URGENT; 0 for no limit */
} cw_config;

/* Sets the defaults. Pass sizeof(cw_config). */
cw_status cw_config_init(cw_config *config, size_t size);
cw_status cw_memory_needed(const cw_config *config, size_t *out);
/* `config` may be NULL for the defaults. */
cw_status cw_world_create(const cw_config *config, cw_world **out);
/* No script hears of it. No other thread may be posting, and the pointer must not be used again. */
cw_status cw_world_destroy(cw_world *world);

/* ---- Setting up and running. From inside a native or a callback, these give CW_BUSY. ---- */

typedef void (*cw_function)(void);
typedef uint32_t cw_event;
typedef uint64_t cw_library;
/* One run of a native action. No two runs in a world have the same, and none is 0. */
typedef uint64_t cw_action;

/* Binds a native to a C function that takes `user`, then the native's parameters. The signature, such as
 * "(object, name) -> bool", is checked against each program's. `cuewire bindgen` writes these calls. */
cw_status cw_bind_native(cw_world *world, const char *name, const char *signature, cw_function function, void *user);

/* Binds a native action. `start` takes `user`, a cw_action, then the native's parameters, and returns nothing. Its
 * signature is like "(action -> bool, object, name)", or "(action, object)" with no result. Each action that is
 * started is either finished by the host or given to `cancel`, once. */
cw_status cw_bind_action(cw_world *world, const char *name, const char *signature, cw_function start,
                         void (*cancel)(void *user, cw_action action), void *user);

/* Gives the id to post an event with. The signature, such as "Hit{target: object}", is checked likewise. */
cw_status cw_declare_event(cw_world *world, const char *name, const char *signature, cw_event *out);

/* Lets scripts print the name of this text as the text. */
cw_status cw_add_name(cw_world *world, const char *text);

/* Loads a program whole or not at all; the error lists every mismatch. `out` may be NULL. */
cw_status cw_load(cw_world *world, const cw_program *program, cw_library *out);
/* Runs the queue; then its instances hear Stop and store their saved variables. */
cw_status cw_unload(cw_world *world, cw_library library);

/* Asks again for each `@` reference that has no object, as after a level has streamed in or out. One that still has none
 * is `none` afterwards. A placed script gets the objects that its params have lacked. */
cw_status cw_resolve_references(cw_world *world);
/* Says that a scene has streamed in: it resolves references, and queues the start of each script that the scene places.
 * `scene` is its file's path in the project, or NULL for all of them, and `flags` is 0 or CW_NOT_URGENT. It passes over an
 * object that is not there or has the script already, so after an error it can be called again. See docs/assets.md. */
cw_status cw_start_scene(cw_world *world, cw_library library, const char *scene, uint32_t flags);

/* Scripts need up to 192 KiB of the calling thread's stack, besides what natives and callbacks use. */
cw_status cw_frame(cw_world *world, double dt);
/* Runs the queue until it is empty, at another safe point of the game's frame. */
cw_status cw_run_queue(cw_world *world);

/* In cuewire_dev only: lets a debugger attach, for as long as the world lives. It listens at `port` of 127.0.0.1, or with 0
 * at any that is free. With `wait`, the next frame waits for a debugger. `out` may be NULL, since `cuewire dap` finds the
 * address by itself. A port that is taken, and a second call, give CW_BUSY. */
typedef struct cw_debug_address {
    uint32_t port;
    char token[36];
} cw_debug_address;
cw_status cw_debug_start(cw_world *world, uint32_t port, cw_bool wait, cw_debug_address *out);

/* ---- At any time, from inside a native too. None of these runs a script. ---- */

/* Lock-free, from any thread. `fields` is the event's struct; for an event with none, NULL and 0 will do. */
cw_status cw_post(cw_world *world, cw_event event, const void *fields, size_t size);
cw_status cw_post_to(cw_world *world, cw_object to, cw_event event, const void *fields, size_t size);

/* Ends a native action, from any thread or from inside its start; it never lacks room. With no result, pass NULL and 0.
 * If the action has been finished or cancelled already, nothing happens. A result of the wrong size is a fault. */
cw_status cw_finish(cw_world *world, cw_action action, const void *result, size_t size);

/* Makes an object known, with the host's own id for it. `path` and `out` may be NULL. */
cw_status cw_add_object(cw_world *world, const char *path, uint64_t id, cw_object *out);
/* The same for one with a GUID, of up to 128 bytes, by which scripts and save games find it whatever its path is now. */
cw_status cw_add_object_with_guid(cw_world *world, const char *path, const char *guid, uint64_t id, cw_object *out);
/* Gives an object that has a GUID another path, when it has been moved or renamed. */
cw_status cw_move_object(cw_world *world, cw_object object, const char *path);
/* The object at a path, added before or known to `resolve`. */
cw_status cw_object_at(cw_world *world, const char *path, cw_object *out);
cw_status cw_object_id(cw_world *world, cw_object object, uint64_t *out);
/* Empty if it has none. Valid until the object is destroyed or moved. */
cw_status cw_object_path(cw_world *world, cw_object object, const char **out);
cw_status cw_object_guid(cw_world *world, cw_object object, const char **out);
/* Its handles are stale at once, and its instances are despawned in their turn. Each native action that was given it
 * is cancelled at its handler's next turn, and gives the zero value. */
cw_status cw_destroy_object(cw_world *world, cw_object object);

/* A param or var. `type` is its signature, such as "float", and both it and `size` are checked.
 * With the type "string", `value` may instead be a text that ends in a zero byte, and `size` 0. */
typedef struct cw_param {
    const char *name;
    const char *type;
    const void *value;
    size_t size;
} cw_param;

enum { CW_NOT_URGENT = 1 };

/* Queues the start of a script on an object, or on CW_NONE. `out` may be NULL. */
cw_status cw_spawn(cw_world *world, const char *script, cw_object on, const cw_param *params, size_t param_count,
                   uint32_t flags, cw_instance *out);
cw_status cw_despawn(cw_world *world, cw_instance instance);
/* The first started instance of a script on an object. */
cw_status cw_find_instance(cw_world *world, const char *script, cw_object on, cw_instance *out);

/* `name` has its embed path, as in "door.open". With the type "string", cw_get writes a text and a zero byte.
 * A param that is written while an event is being delivered takes effect after that event. So does a var written
 * from the config's callbacks. Any other changes at once, also where the running native has a pointer to it. */
cw_status cw_get(cw_world *world, cw_instance instance, const char *name, const char *type, void *value, size_t size);
cw_status cw_set(cw_world *world, cw_instance instance, const char *name, const char *type, const void *value,
                 size_t size);

/* From inside a native: makes its call fault with this message, and give the zero value. */
cw_status cw_fail(cw_world *world, const char *message);

/* A handler, or one of its tracks, that is waiting. Its texts last until the callback returns. */
typedef struct cw_wait {
    const char *script;
    const char *kind; /* "frames", "seconds", "condition", "event", "action", "signal" or "tree" */
    const char *name; /* of the event, action, signal or tree; else empty */
    const char *file;
    const char *embed_path;
    const char *node;
    cw_instance instance;
    cw_object object;
    double left; /* frames or seconds */
    uint32_t line;
    uint32_t column;
} cw_wait;

/* The current state of a script, or of one of its embeds. Its texts last until the callback returns. */
typedef struct cw_state {
    const char *script;
    const char *embed_path;
    const char *state;
    cw_instance instance;
    cw_object object;
} cw_state;

cw_status cw_for_each_wait(cw_world *world, void (*visit)(void *user, const cw_wait *wait), void *user);
cw_status cw_for_each_state(cw_world *world, void (*visit)(void *user, const cw_state *state), void *user);

/* A node of a behaviour tree. Its texts last until the callback returns. */
typedef struct cw_tree_node {
    const char *script;
    const char *label;  /* such as "tree Guard", "sequence" or "do flee(self)" */
    const char *status; /* its last result: "idle", "running", "succeeded", "failed" or "halted" */
    const char *file;
    const char *embed_path;
    const char *node;
    cw_instance instance;
    cw_object object;
    uint64_t frames_ago; /* since it was last ticked; 0 if it is running or idle */
    uint32_t depth;      /* how many nodes are above it */
    uint32_t line;
    uint32_t column;
} cw_tree_node;

/* Starts to keep each node's last result, or stops and forgets them. Frames allocate while it is on. Without it, a node
 * is only ever "running" or "idle". */
cw_status cw_trace_trees(cw_world *world, int is_on);
/* Each instance's nodes, each before those below it, so those that are running are a stack. A built library shows none. */
cw_status cw_for_each_tree_node(cw_world *world, void (*visit)(void *user, const cw_tree_node *node), void *user);

/* The work done since the world was made, and the memory in use. Either may be NULL. */
cw_status cw_statistics(cw_world *world, cw_counts *counts, cw_memory *memory);

/* ---- Reloading, saving, snapshots and recording. From inside a native or a callback, these give CW_BUSY. ---- */

/* Puts a new version of a program in the place of a loaded one, with the state carried over: docs/reloading.md. If this
 * fails, the old version goes on as it was. */
cw_status cw_reload(cw_world *world, cw_library library, const cw_program *program);

/* What became of a variable, state, wait or queued event. Its texts last until the callback returns. */
typedef struct cw_change {
    const char *kind;    /* "kept", "cut", "added", "reset", "dropped", "cancelled", "restarted", "held" or "unknown" */
    const char *script;  /* empty for a global or an event */
    const char *subject; /* such as "the variable `door.open`" */
    const char *reason;  /* may be empty */
    const char *text;    /* all of it, as a line */
    uint32_t count;      /* of instances, saved entries or events */
} cw_change;

/* The report of the last cw_reload or cw_load_save; or after a cw_load, the saved entries that it has not taken as they were. */
cw_status cw_for_each_change(cw_world *world, void (*visit)(void *user, const cw_change *change), void *user);

/* Returns whether it has written all the bytes. It must not use the world. */
typedef cw_bool (*cw_write_fn)(void *user, const void *bytes, size_t size);

/* Makes a save game, and gives all of it to one call of `write`: docs/saves.md. */
cw_status cw_save(cw_world *world, cw_write_fn write, void *user);
/* Puts a save game in place of all that is stored. Instances get its values as they start, so it gives CW_BUSY while one that
 * saves anything is running. If this fails, the world is unchanged. */
cw_status cw_load_save(cw_world *world, const void *save, size_t size);

/* A native action that the host has started, and has neither finished nor been told to cancel. */
typedef struct cw_running_action {
    const char *name; /* lasts until the callback returns */
    cw_action action;
    cw_instance instance;
    cw_object object;
} cw_running_action;
typedef void (*cw_action_fn)(void *user, const cw_running_action *action);

/* All of the world's state, with no allocation: docs/snapshots.md. A buffer that is too small gives CW_OUT_OF_MEMORY.
 * The `out` of cw_snapshot, which may be NULL, is the bytes used. */
cw_status cw_snapshot_size(cw_world *world, size_t *out);
cw_status cw_snapshot(cw_world *world, void *buffer, size_t size, size_t *out);
/* No script runs and nothing is cancelled. `in_progress`, which may be NULL, is shown each action that the host has to finish.
 * A damaged snapshot is refused with the world unchanged, but that is no defence against a forged one. */
cw_status cw_restore(cw_world *world, const void *snapshot, size_t size, cw_action_fn in_progress, void *user);
/* This one may be called at any time. */
cw_status cw_for_each_action(cw_world *world, cw_action_fn visit, void *user);
/* A hash of all that scripts can see, for peers to compare. It is the same on every back end. */
cw_status cw_state_hash(cw_world *world, uint64_t *out);

/* Records all that enters the world, for `cuewire replay`: docs/replays.md. `write` is called at the start and the end of each
 * frame, and for the last time when the recording is stopped or the world destroyed. */
cw_status cw_record(cw_world *world, cw_write_fn write, void *user);
/* Gives CW_WRITE_FAILED if any write has. */
cw_status cw_stop_recording(cw_world *world);

/* ---- Profiling: docs/profiling.md. From inside a native or a callback, these give CW_BUSY. ---- */

/* A frame, a handler or a native begins or ends. Its `id` is small, and stands for its name. Both last until the profiler
 * is stopped or started again. It must not use the world. */
typedef void (*cw_zone_fn)(void *user, uint32_t id, const char *name);

typedef struct cw_profile_options {
    uint32_t one_frame_in; /* is timed, at random: 1 is exact, and 0 stands for 16 */
    uint32_t trace_spans;  /* how many of the latest calls to keep for a trace, at 32 bytes each */
    cw_zone_fn begin;      /* for an engine's own profiler, in the frames that are timed; either may be NULL */
    cw_zone_fn end;
    void *user;
} cw_profile_options;

/* The totals of a script, a handler or a native. Its texts last until the callback returns. */
typedef struct cw_profile_row {
    const char *kind;   /* "script", "handler", "turns", "upkeep" or "native" */
    const char *name;   /* such as "Door: on Used" */
    const char *script; /* that it is a part of, or empty */
    const char *advice; /* empty, unless it is a Tick handler or has a poor filter */
    uint64_t nanoseconds;
    uint64_t calls;
    uint64_t tested; /* instances, by its filter */
    uint64_t passed;
    uint64_t worst_nanoseconds; /* in one frame */
    uint64_t worst_frame;
    uint64_t timed_frames; /* that all these cover */
} cw_profile_row;

typedef uint32_t cw_profile_format;
enum { CW_PROFILE_TABLE = 0, CW_PROFILE_TRACE = 1 /* JSON that Perfetto opens */ };

/* Starts afresh; `options` may be NULL. It goes on through loads and reloads, and frames still allocate nothing. */
cw_status cw_start_profiling(cw_world *world, const cw_profile_options *options);
/* Forgets what was measured. */
cw_status cw_stop_profiling(cw_world *world);
/* These give CW_NOT_FOUND unless the profiler is running. The slowest row is first, and all text goes to one `write`. */
cw_status cw_for_each_profile_row(cw_world *world, void (*visit)(void *user, const cw_profile_row *row), void *user);
cw_status cw_write_profile(cw_world *world, cw_profile_format format, cw_write_fn write, void *user);

#ifdef __cplusplus
}
#endif

#endif
