/* Every part of zengl.h that examples/c-host does not reach. It prints nothing unless it fails. */
#include <assert.h>
#include <string.h>

#include "zengl.h"

#define OK(call) assert((call) == NULL)

static const char SCRIPT[] = "use builtin, os, host; inc 'twice.zl';\n"
                             "fun echo() print osArgs()[0] + read(); endfun\n"
                             "fun viaHost(n) return apply(n); endfun\n"
                             "fun quit() osExit(7); endfun\n"
                             "fun spin() while(1) endwhile endfun\n"
                             "record['size'] = 2.5; record[] = 'a';";

static void resolve(const char *path, zengl_value *source, void *data) {
    if (strcmp(path, "twice.zl") == 0) *source = zengl_string(data, strlen(data));
}

static zengl_error *apply(zengl_vm *vm, const zengl_value *arguments, size_t count, zengl_value *result, void *data) {
    return zengl_call(vm, data, arguments, count, result);
}

static size_t feed(char *buffer, size_t capacity, void *data) {
    (void)capacity;
    memcpy(buffer, data, strlen(data));
    return strlen(data);
}

static bool keep(const char *bytes, size_t length, void *data) {
    strncat(data, bytes, length);
    return true;
}

static void expect(zengl_error *error, zengl_error_kind kind, const char *words) {
    assert(error && zengl_error_get_kind(error) == kind && strstr(zengl_error_message(error), words));
    zengl_error_free(error);
}

static zengl_program *compile_and_reload(const zengl_module *module) {
    zengl_compiler *compiler = zengl_compiler_new();
    zengl_program *compiled, *loaded;
    zengl_value saved, warnings;
    size_t length;
    expect(zengl_compile(compiler, "t.zl", SCRIPT, strlen(SCRIPT), &compiled), ZENGL_ERROR_COMPILE, "twice.zl");
    expect(zengl_compile_file(compiler, "missing.zl", &compiled), ZENGL_ERROR_LOAD, "missing.zl");
    OK(zengl_compiler_set_resolver(compiler, resolve, "fun twice(n) return 2 / (1 / n); endfun"));
    OK(zengl_compiler_add_module(compiler, module));
    OK(zengl_compile(compiler, "t.zl", SCRIPT, strlen(SCRIPT), &compiled));
    warnings = zengl_program_warnings(compiled);
    assert(strcmp(zengl_value_bytes(&warnings, NULL), "") == 0);
    OK(zengl_program_save(compiled, &saved));
    const char *bytes = zengl_value_bytes(&saved, &length);
    expect(zengl_program_load(bytes, length - 1, &loaded), ZENGL_ERROR_LOAD, "cannot load");
    OK(zengl_program_load(bytes, length, &loaded));
    zengl_value_free(&saved);
    zengl_value_free(&warnings);
    zengl_program_free(compiled);
    zengl_compiler_free(compiler);
    return loaded;
}

int main(void) {
    zengl_module *module;
    zengl_vm *vm;
    OK(zengl_module_new("host", &module));
    OK(zengl_module_add(module, "apply", apply, "twice"));
    zengl_program *program = compile_and_reload(module);
    OK(zengl_vm_new(program, &vm));
    OK(zengl_vm_add_module(vm, module));
    zengl_program_free(program);
    zengl_module_free(module);
    OK(zengl_run(vm));

    char output[32] = "";
    const char *arguments[] = {"Hello, "};
    OK(zengl_set_arguments(vm, arguments, 1));
    OK(zengl_set_input(vm, feed, "Li\n"));
    OK(zengl_set_output(vm, keep, output));
    OK(zengl_set_errors(vm, NULL, NULL));
    OK(zengl_call(vm, "echo", NULL, 0, NULL));
    assert(strcmp(output, "Hello, Li\n") == 0);

    zengl_value four = zengl_int(4), zero = {0}, result;
    zengl_place place;
    OK(zengl_call(vm, "viaHost", &four, 1, &result));
    assert(result.kind == ZENGL_FLOAT && result.real == 8);
    zengl_error *error = zengl_call(vm, "viaHost", &zero, 1, &result);
    assert(zengl_error_place(error, 1, &place) && strcmp(place.function, "viaHost") == 0 && place.line == 3);
    assert(!zengl_error_place(error, 2, &place));
    zengl_error_free(error);

    error = zengl_call(vm, "quit", NULL, 0, NULL);
    assert(zengl_error_status(error) == 7);
    expect(error, ZENGL_ERROR_EXIT, "");
    zengl_interrupter *interrupter = zengl_interrupter_new(vm);
    zengl_interrupt(interrupter);
    expect(zengl_call(vm, "spin", NULL, 0, NULL), ZENGL_ERROR_INTERRUPTED, "");
    expect(zengl_run(NULL), ZENGL_ERROR_RUNTIME, "NULL");
    expect(zengl_call(vm, NULL, NULL, 0, NULL), ZENGL_ERROR_RUNTIME, "NULL");

    zengl_value record, keys, key;
    size_t count;
    OK(zengl_get_global(vm, "record", &record));
    OK(zengl_array_count(vm, &record, &count));
    OK(zengl_array_keys(vm, &record, &keys));
    OK(zengl_array_get(vm, &keys, &zero, &key));
    OK(zengl_array_get(vm, &record, &key, &result));
    assert(count == 2 && strcmp(zengl_value_bytes(&key, NULL), "size") == 0 && result.real == 2.5);
    expect(zengl_array_count(vm, &key, &count), ZENGL_ERROR_RUNTIME, "not an array");

    /* Values and interrupters may outlive their VM. */
    zengl_value copy = zengl_value_copy(&record);
    zengl_vm_free(vm);
    zengl_interrupt(interrupter);
    zengl_interrupter_free(interrupter);
    zengl_value *owned[] = {&record, &keys, &key, &copy};
    for (size_t i = 0; i < 4; i++) zengl_value_free(owned[i]);
}
