/* Loads a DLL that `cuewire build` made and calls its handler, standing in for the runtime.
 * layout.h has the offsets of the ABI and the program's constants. */
#include "layout.h"
#include "scripts.h"
#include <stdio.h>
#include <windows.h>

typedef uint32_t (*entry_fn)(void *context, void *payload, void *subject, uint32_t entry);

static uint64_t context_words[1024], stack[4096], heap[256], objects[8], spent;
#define FIELD(type, offset) (*(type *)((char *)context_words + (offset)))

static double mix(void *user, int32_t a, float b, int64_t c, double d, const cw_vec3 *at, cw_bool flag, const char *text, float e, cw_object who) {
    printf("mix(%s, %d, %.1f, %lld, %.2f, (%.0f, %.0f, %.0f), %d, %s, %.1f, %llx)\n", (char *)user, a, b, c, d, at->x, at->y, at->z, flag, text, e, who);
    return d * 2;
}

static void turn(void *user, float by, int32_t *count, cw_vec3 *result) {
    printf("turn(%s, %.1f, %d)\n", (char *)user, by, *count);
    *count += 1;
    result->z = by;
}

static void report(void *user, double sum, float z, int32_t count) { printf("report(%s, %.2f, %.1f, %d)\n", (char *)user, sum, z, count); }

/* Windows has the callee keep these registers, and System V does not. */
static uint32_t call_and_check_registers(entry_fn entry, void *payload, void *subject) {
    register double low __asm__("xmm6") = 6, high __asm__("xmm15") = 15;
    register uint64_t source __asm__("rsi") = 1, destination __asm__("rdi") = 2;
    __asm__ volatile("" : "+x"(low), "+x"(high), "+r"(source), "+r"(destination));
    uint32_t ran = entry(context_words, payload, subject, 0);
    __asm__ volatile("" : "+x"(low), "+x"(high), "+r"(source), "+r"(destination));
    return low == 6 && high == 15 && source == 1 && destination == 2 ? ran : 999;
}

int main(void) {
    const char *descriptor = (const char *)(uintptr_t)GetProcAddress(LoadLibraryA("scripts.dll"), "cuewire_library");
    if (!descriptor) return 1;
    const entry_fn *entries = (const entry_fn *)(descriptor + DESCRIPTOR_BYTES);
    const scripts_natives natives = {mix, turn, report};
    const cw_function functions[] = {(cw_function)natives.mix, (cw_function)natives.turn, (cw_function)natives.report};
    for (int native = 0; native < 3; native++) {
        FIELD(cw_function, NATIVES + 16 * native) = functions[native];
        FIELD(const char *, NATIVES + 16 * native + 8) = "user";
    }
    FIELD(int64_t, BUDGET) = 1000, FIELD(void *, SPENT) = &spent;
    FIELD(void *, HEAP) = heap, FIELD(void *, OBJECTS) = objects, FIELD(uint32_t, OBJECT_MASK) = 1;
    FIELD(void *, STACK) = stack, FIELD(void *, STACK_END) = stack + 4096;
    memcpy(&FIELD(char, CONSTANTS), constants, sizeof constants);

    /* Two instances, at 512 and 1024, with their offsets, a column of `self` and their bits in a table at 0. */
    const cw_object hero = objects[4] = 0x100000001;
    uint32_t table[3] = {0, 16, 2};
    heap[0] = 512 | 1024ULL << 32, heap[8] = 0, heap[9] = hero, heap[24] = 3, heap[128] = hero;
    scripts_Hit hit = {hero, 1.5f};
    printf("%u ran\n", call_and_check_registers(entries[BROADCAST], &hit, table));
    return 0;
}
