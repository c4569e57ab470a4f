# After `cargo build --release` at the top of the repository: make && ./build/game
ROOT ?= ../../..
CUEWIRE_DIR ?= $(ROOT)/target/release
OUT ?= build
CFLAGS ?= -O2
CUEWIRE = $(CUEWIRE_DIR)/cuewire

$(OUT)/game: game.c $(OUT)/dungeon.h $(OUT)/dungeon.o
	$(CC) -std=c99 -Wall -Wextra -pedantic $(CFLAGS) -I$(ROOT)/runtime/include -I$(OUT) game.c $(OUT)/dungeon.o \
		$(CUEWIRE_DIR)/libcuewire_runtime.a -Wl,--gc-sections -lm -lpthread -ldl -o $@

$(OUT)/dungeon.o:
	$(CUEWIRE) build ../scripts -o $@ --depfile $@.d

$(OUT)/dungeon.h:
	$(CUEWIRE) bindgen ../scripts -o $@ --depfile $@.d

-include $(OUT)/dungeon.o.d $(OUT)/dungeon.h.d
