# `make install` puts the header, both libraries and zengl.pc under PREFIX. CARGO_FLAGS can choose the features.
PREFIX ?= /usr/local
PROFILE ?= release
BUILD := $(or $(CARGO_TARGET_DIR),../../target)/$(PROFILE:dev=debug)
VERSION = $(shell cargo pkgid | grep -o '[0-9][0-9.]*$$')

.PHONY: install

install:
	cargo build --quiet --profile $(PROFILE) $(CARGO_FLAGS)
	mkdir -p $(DESTDIR)$(PREFIX)/include $(DESTDIR)$(PREFIX)/lib/pkgconfig
	install -m 644 include/zengl.h $(DESTDIR)$(PREFIX)/include
	for kind in a so dylib; do \
	  [ ! -f $(BUILD)/libzengl_c.$$kind ] || install -m 644 $(BUILD)/libzengl_c.$$kind $(DESTDIR)$(PREFIX)/lib || exit; \
	done
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' zengl.pc.in >$(DESTDIR)$(PREFIX)/lib/pkgconfig/zengl.pc
