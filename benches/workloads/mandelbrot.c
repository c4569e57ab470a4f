#include "peer.h"

SETUP {}

RUN {
    int inside = 0;
    for (int row = 0; row < 800; row++) {
        for (int column = 0; column < 800; column++) {
            double cr = column / 400.0 - 1.5, ci = row / 400.0 - 1, zr = 0, zi = 0;
            int steps = 0;
            while (steps < 50 && zr * zr + zi * zi <= 4) {
                double next = zr * zr - zi * zi + cr;
                zi = 2 * zr * zi + ci;
                zr = next;
                steps++;
            }
            if (steps == 50) inside++;
        }
    }
    engine->report(engine, inside);
}
