// A small game in C++, for dev and shipping builds. See docs/embedding.md.
#include "dungeon.h"
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

void check(cw_status status) {
    if (status != CW_OK) {
        std::cerr << cw_last_error() << '\n';
        std::exit(1);
    }
}

// This is all that differs between the two builds. `next` gives a program that is new, or null.
#ifdef SCRIPT_SOURCES
struct Scripts {
    cw_watcher *watcher = nullptr;

    explicit Scripts(const char *path) {
        const char *paths[] = {path ? path : SCRIPT_SOURCES};
        check(cw_watcher_create(paths, 1, &watcher));
    }
    ~Scripts() { cw_watcher_destroy(watcher); }

    cw_program *next(bool is_first) const {
        cw_program *program = nullptr;
        const cw_status status = cw_watcher_take(watcher, is_first, nullptr, nullptr, &program);
        if (is_first) check(status);
        if (status != CW_OK) std::cerr << cw_last_error() << '\n';
        return program;
    }
};
#else
struct Scripts {
    const char *path;

    cw_program *next(bool is_first) const {
        cw_program *program = nullptr;
        if (is_first) check(cw_program_open(path ? path : SCRIPT_LIBRARY, &program));
        return program;
    }
};
#endif

struct Entity {
    std::string path;
    int health = 100;
};

struct Game {
    std::vector<Entity> entities = {{"hero"}, {"hall/plate"}, {"hall/gate"}, {"hall/spikes"}};
    cw_world *world = nullptr;

    uint64_t id_of(cw_object object) const {
        uint64_t id = 0;
        check(cw_object_id(world, object, &id));
        return id;
    }

    cw_object at(const char *path) const {
        cw_object object = CW_NONE;
        check(cw_object_at(world, path, &object));
        return object;
    }
};

Game &game_of(void *user) { return *static_cast<Game *>(user); }

// The world asks once for each path that it meets, in a script's `@path` or in cw_object_at.
cw_bool resolve(void *user, const char *path, uint64_t *id) {
    const auto &entities = game_of(user).entities;
    for (*id = 0; *id < entities.size(); ++*id) {
        if (entities[*id].path == path) return true;
    }
    return false;
}

const dungeon_natives natives = {
    .play = [](void *user, cw_object target, cw_name anim) {
        if (anim == cw_name_of("rise")) std::cout << "entity " << game_of(user).id_of(target) << " rises\n";
    },
    .hurt = [](void *user, cw_object who, int32_t amount) {
        return game_of(user).entities[game_of(user).id_of(who)].health -= amount;
    },
    .show = [](void *, const char *text) { std::cout << "[screen] " << text << '\n'; },
};

cw_instance start_level(const Game &game) {
    const cw_object plate = game.at("hall/plate");
    const int32_t damage = 30;
    const cw_param spike_params[] = {{"damage", "int", &damage, sizeof damage}};
    const cw_param gate_params[] = {{"plate", "object", &plate, sizeof plate}};
    cw_instance gate = 0;
    check(cw_spawn(game.world, "Spikes", game.at("hall/spikes"), spike_params, 1, 0, nullptr));
    check(cw_spawn(game.world, "Gate", game.at("hall/gate"), gate_params, 1, 0, &gate));
    return gate;
}

void show_gate(const Game &game, cw_instance gate, const char *when) {
    bool open = false;
    check(cw_get(game.world, gate, "open", "bool", &open, sizeof open));
    std::cout << when << "the gate is " << (open ? "open" : "shut") << std::endl;
}

// The compiling has been done on another thread. If the swap is refused, the old scripts go on.
void reload_if_changed(const Game &game, const Scripts &scripts, cw_library library) {
    cw_program *program = scripts.next(false);
    if (!program) return;
    if (cw_reload(game.world, library, program) == CW_OK) {
        std::cout << "reloaded\n";
        check(cw_for_each_change(game.world, [](void *, const cw_change *change) { std::cout << change->text << '\n'; }, nullptr));
    } else {
        std::cerr << cw_last_error() << "\nthe old scripts go on\n";
    }
    cw_program_release(program);
}

std::string save(const Game &game) {
    std::string bytes;
    const cw_write_fn append = [](void *user, const void *more, size_t size) -> cw_bool {
        static_cast<std::string *>(user)->append(static_cast<const char *>(more), size);
        return true;
    };
    check(cw_save(game.world, append, &bytes));
    return bytes;
}

} // namespace

// With `--live` it goes on in real time, so that the scripts can be edited. A path after that names other scripts.
int main(int count, char **arguments) {
    const bool is_live = count > 1 && std::string(arguments[1]) == "--live";
    const Scripts scripts{is_live && count > 2 ? arguments[2] : nullptr};
    Game game;
    cw_config config;
    check(cw_config_init(&config, sizeof config));
    config.user = &game;
    config.resolve = resolve;
    config.on_fault = [](void *, const cw_fault *fault) {
        std::cerr << fault->file << ':' << fault->line << ": " << fault->message << '\n';
    };
    check(cw_world_create(&config, &game.world));

    dungeon_events events;
    check(dungeon_bind(game.world, &natives, &game, &events));
    cw_program *program = scripts.next(true);
    cw_library library = 0;
    check(cw_load(game.world, program, &library));
    cw_instance gate = start_level(game);

    // Any thread may post, as a physics thread would.
    const cw_object hero = game.at("hero"), plate = game.at("hall/plate"), spikes = game.at("hall/spikes");
    std::thread([&] {
        check(dungeon_post_Stepped(&events, spikes, hero, 80));
        check(dungeon_post_Stepped(&events, plate, hero, 80));
    }).join();
    for (int frame = 0; frame < 60; frame++) check(cw_frame(game.world, 1.0 / 60));
    show_gate(game, gate, "");

    // A game would keep these bytes in a file. To load them: stop the level, load the save, and start the level again.
    const std::string saved = save(game);
    check(cw_unload(game.world, library));
    check(cw_load_save(game.world, saved.data(), saved.size()));
    check(cw_load(game.world, program, &library));
    cw_program_release(program);
    gate = start_level(game);
    check(cw_frame(game.world, 1.0 / 60));
    show_gate(game, gate, "in the saved game, ");

#ifdef SCRIPT_SOURCES
    if (is_live) check(cw_debug_start(game.world, 0, false, nullptr));
#endif
    for (int frame = 0; is_live; frame++) {
        reload_if_changed(game, scripts, library);
        if (frame % 60 == 0) check(dungeon_post_Stepped(&events, spikes, hero, 80));
        check(cw_frame(game.world, 1.0 / 60));
        std::cout.flush();
        std::this_thread::sleep_for(std::chrono::milliseconds(16));
    }
    check(cw_world_destroy(game.world));
}
