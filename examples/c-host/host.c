/* A host that gives a script a module, calls into it, and survives its errors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zengl.h"

static const char SCRIPT[] = "use shop;\n"
                             "def DISCOUNT ___DISCOUNT___;\n"
                             "print 'Welcome to ' + shopName;\n"
                             "fun checkout(basket, items)\n"
                             "    for(item in items) total = add(basket, item); endfor\n"
                             "    return total * (1 - DISCOUNT);\n"
                             "endfun\n"
                             "fun spin() while(1) endwhile endfun\n";

static void check(zengl_error *error) {
    if (!error) return;
    fprintf(stderr, "%s\n", zengl_error_message(error));
    exit(1);
}

static zengl_value text(const char *bytes) { return zengl_string(bytes, strlen(bytes)); }

/* add(basket, item) gives the new total. The basket is a host object that holds a double. */
static zengl_error *add(zengl_vm *vm, const zengl_value *arguments, size_t count, zengl_value *result, void *data) {
    (void)vm, (void)data;
    double *total = count == 2 ? zengl_value_data(&arguments[0]) : NULL;
    const char *item = count == 2 ? zengl_value_bytes(&arguments[1], NULL) : NULL;
    if (!total || !item) return zengl_error_new("it takes a basket and an item");
    if (strcmp(item, "tea") != 0) return zengl_error_new("we only sell tea");
    *result = zengl_float(*total += 4.5);
    return NULL;
}

static bool show_output(const char *bytes, size_t length, void *label) {
    return printf("%s: %.*s", (const char *)label, (int)length, bytes) >= 0;
}

static void check_out(zengl_vm *vm, const char *name) {
    zengl_value arguments[2] = {zengl_object(calloc(1, sizeof(double)), free)};
    zengl_value index = zengl_int(0), item = text(name), to_pay;
    check(zengl_array_new(vm, &arguments[1]));
    check(zengl_array_set(vm, &arguments[1], &index, &item));

    zengl_error *error = zengl_call(vm, "checkout", arguments, 2, &to_pay);
    zengl_place place;
    if (!error) printf("to pay: %g\n", to_pay.real);
    if (zengl_error_place(error, 0, &place)) printf("%s:%u: %s\n", place.file, place.line, zengl_error_message(error));

    zengl_error_free(error);
    zengl_value_free(&item);
    zengl_value_free(&arguments[0]);
    zengl_value_free(&arguments[1]);
}

int main(void) {
    zengl_module *shop;
    check(zengl_module_new("shop", &shop));
    check(zengl_module_add(shop, "add", add, NULL));

    zengl_compiler *compiler = zengl_compiler_new();
    zengl_value discount = zengl_float(0.25), name = text("the corner shop");
    zengl_program *program;
    check(zengl_compiler_add_module(compiler, shop));
    check(zengl_compiler_define(compiler, "DISCOUNT", &discount));
    check(zengl_compile(compiler, "shop.zl", SCRIPT, strlen(SCRIPT), &program));

    zengl_vm *vm;
    check(zengl_vm_new(program, &vm));
    check(zengl_vm_add_module(vm, shop));
    check(zengl_set_output(vm, show_output, "the script printed"));
    check(zengl_set_global(vm, "shopName", &name));
    check(zengl_run(vm));
    check_out(vm, "tea");
    check_out(vm, "gold");

    check(zengl_set_limits(vm, &(zengl_limits){.timeout_seconds = 0.05}));
    zengl_error *error = zengl_call(vm, "spin", NULL, 0, NULL);
    puts(zengl_error_message(error));

    zengl_error_free(error);
    zengl_value_free(&name);
    zengl_vm_free(vm);
    zengl_program_free(program);
    zengl_compiler_free(compiler);
    zengl_module_free(shop);
}
