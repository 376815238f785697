# Links the static library. `make run PROFILE=dev` uses an unoptimised build of it.
ROOT := ../..
PROFILE ?= release
BUILD := $(or $(CARGO_TARGET_DIR),$(ROOT)/target)/$(PROFILE:dev=debug)
CFLAGS ?= -std=c99 -O2 -g -Wall -Wextra

.PHONY: host run valgrind

host:
	cargo build --quiet --profile $(PROFILE) --package zengl-c
	$(CC) $(CFLAGS) -I$(ROOT)/crates/zengl-c/include host.c $(BUILD)/libzengl_c.a -lm -lpthread -ldl -o $(BUILD)/c-host

run: host
	$(BUILD)/c-host

valgrind: host
	valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite,indirect $(BUILD)/c-host
