#include "peer.h"
#include <string.h>

SETUP {}

RUN {
    const char *text = "Hello, world!";
    for (int line = 0; line < 1000; line++) engine->print(engine, text, strlen(text));
}
