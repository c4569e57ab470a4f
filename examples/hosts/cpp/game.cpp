// A small game in C++, for dev and shipping builds. See docs/embedding.md.
#include "dungeon.h"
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

// This is all that differs between the two builds.
cw_program *load_scripts() {
    cw_program *program = nullptr;
#ifdef SCRIPT_SOURCES
    const char *paths[] = {SCRIPT_SOURCES};
    check(cw_program_compile(paths, 1, nullptr, nullptr, &program));
#else
    check(cw_program_open(SCRIPT_LIBRARY, &program));
#endif
    return program;
}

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

} // namespace

int main() {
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
    cw_program *program = load_scripts();
    check(cw_load(game.world, program, nullptr));
    cw_program_release(program);

    const cw_object hero = game.at("hero"), plate = game.at("hall/plate"), spikes = game.at("hall/spikes");
    const int32_t damage = 30;
    const cw_param spike_params[] = {{"damage", "int", &damage, sizeof damage}};
    const cw_param gate_params[] = {{"plate", "object", &plate, sizeof plate}};
    cw_instance gate = 0;
    check(cw_spawn(game.world, "Spikes", spikes, spike_params, 1, 0, nullptr));
    check(cw_spawn(game.world, "Gate", game.at("hall/gate"), gate_params, 1, 0, &gate));

    // Any thread may post, as a physics thread would.
    std::thread([&] {
        check(dungeon_post_Stepped(&events, spikes, hero, 80));
        check(dungeon_post_Stepped(&events, plate, hero, 80));
    }).join();
    for (int frame = 0; frame < 60; frame++) check(cw_frame(game.world, 1.0 / 60));

    bool open = false;
    check(cw_get(game.world, gate, "open", "bool", &open, sizeof open));
    std::cout << "the gate is " << (open ? "open" : "shut") << '\n';
    check(cw_world_destroy(game.world));
}
