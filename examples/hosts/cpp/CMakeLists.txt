# After `cargo build --release` at the top of the repository:
#   cmake -S examples/hosts/cpp -B build && cmake --build build && build/game_dev && build/game
cmake_minimum_required(VERSION 3.20)
project(dungeon CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

get_filename_component(ROOT "${CMAKE_CURRENT_SOURCE_DIR}/../../.." ABSOLUTE)
get_filename_component(SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/../scripts" ABSOLUTE)
set(CUEWIRE_DIR "${ROOT}/target/release" CACHE PATH "Where cuewire and its libraries are")
find_program(CUEWIRE cuewire HINTS "${CUEWIRE_DIR}" REQUIRED)
find_library(CUEWIRE_DEV cuewire_dev HINTS "${CUEWIRE_DIR}" REQUIRED)
find_library(CUEWIRE_RUNTIME cuewire_runtime HINTS "${CUEWIRE_DIR}" REQUIRED)

set(HEADER "${CMAKE_CURRENT_BINARY_DIR}/dungeon.h")
set(LIBRARY "${CMAKE_CURRENT_BINARY_DIR}/dungeon${CMAKE_SHARED_LIBRARY_SUFFIX}")
add_custom_command(OUTPUT "${HEADER}" DEPFILE "${HEADER}.d" VERBATIM
    COMMAND "${CUEWIRE}" bindgen "${SCRIPTS}" -o "${HEADER}" --depfile "${HEADER}.d")
add_custom_command(OUTPUT "${LIBRARY}" DEPFILE "${LIBRARY}.d" VERBATIM
    COMMAND "${CUEWIRE}" build "${SCRIPTS}" -o "${LIBRARY}" --depfile "${LIBRARY}.d")
add_custom_target(bindings DEPENDS "${HEADER}")

# The dev build compiles the scripts when it starts, and again when they change.
add_executable(game_dev game.cpp)
target_compile_definitions(game_dev PRIVATE SCRIPT_SOURCES="${SCRIPTS}")
target_link_libraries(game_dev PRIVATE "${CUEWIRE_DEV}")

# The shipping build has no compiler in it, and loads a library.
add_executable(game game.cpp "${LIBRARY}")
target_compile_definitions(game PRIVATE SCRIPT_LIBRARY="${LIBRARY}")
target_link_libraries(game PRIVATE "${CUEWIRE_RUNTIME}")

foreach(target game game_dev)
    add_dependencies(${target} bindings)
    target_include_directories(${target} PRIVATE "${ROOT}/runtime/include" "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
