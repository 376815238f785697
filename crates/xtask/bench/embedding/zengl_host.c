/* The embedding rows on zengl's C API. Its arguments are the row and the path of rows.zl. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zengl.h"

static zengl_program *program;
static zengl_module *host;
static zengl_type *counter_type;

static void check(zengl_error *error) {
    if (error) fprintf(stderr, "%s\n", zengl_error_message(error)), exit(1);
}

static zengl_error *host_add(zengl_vm *vm, const zengl_value *arguments, size_t count, zengl_value *result, void *data) {
    if (count != 2 || arguments[0].kind != ZENGL_INT || arguments[1].kind != ZENGL_INT) return zengl_error_new("two integers");
    *result = zengl_int(arguments[0].integer + arguments[1].integer);
    return NULL;
}

static zengl_error *counter_add(zengl_vm *vm, const zengl_value *arguments, size_t count, zengl_value *result, void *data) {
    if (count != 2 || arguments[1].kind != ZENGL_INT) return zengl_error_new("one integer");
    *result = zengl_int(*(int64_t *)zengl_value_data_of(arguments, counter_type) += arguments[1].integer);
    return NULL;
}

static zengl_vm *new_vm(void) {
    zengl_vm *vm;
    check(zengl_vm_new(program, &vm));
    check(zengl_vm_add_module(vm, host));
    check(zengl_run(vm));
    return vm;
}

static inline int64_t call(zengl_vm *vm, const char *name, zengl_value a, zengl_value b) {
    zengl_value arguments[] = {a, b}, result;
    check(zengl_call(vm, name, arguments, 2, &result));
    return result.integer;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    zengl_compiler *compiler = zengl_compiler_new();
    check(zengl_type_new("Counter", NULL, &counter_type));
    check(zengl_type_add_method(counter_type, "add", counter_add, NULL));
    check(zengl_module_new("host", &host));
    check(zengl_module_add(host, "hostAdd", host_add, NULL));
    check(zengl_module_add_type(host, counter_type));
    check(zengl_compile_file(compiler, arguments[2], &program));

    const char *row = arguments[1];
    int64_t total = 0;
    if (strcmp(row, "new_vm") == 0) {
        for (int i = 0; i < 10000; i++) {
            zengl_vm *vm = new_vm();
            total = call(vm, "add", zengl_int(total), zengl_int(i));
            zengl_vm_free(vm);
        }
    } else if (strcmp(row, "host_to_script") == 0) {
        zengl_vm *vm = new_vm();
        for (int i = 0; i < 10000000; i++) total = call(vm, "add", zengl_int(total), zengl_int(i));
    } else if (strcmp(row, "method_call") == 0) {
        call(new_vm(), "count", zengl_object_of(counter_type, &total), zengl_int(10000000));
    } else {
        total = call(new_vm(), "sum", zengl_int(20000000), zengl_int(0));
    }
    printf("%lld\n", (long long)total);
}
