/* Types, references, function values, and what a host allows and watches. It prints nothing unless it fails. */
#include <assert.h>
#include <string.h>

#include "zengl.h"

#define OK(call) assert((call) == NULL)
#define HOST(name) static zengl_error *name(zengl_vm *vm, const zengl_value *arguments, size_t count, zengl_value *result, void *data)
#define UNUSED (void)vm, (void)arguments, (void)count, (void)result, (void)data

static const char SCRIPT[] = "use builtin; word = '\xd6\xd0';\n"
                             "fun fly(ship) ship.fuel += 5; ship.burn(2); return ship.fuel == 3; endfun\n"
                             "fun dock(thing) return isShip(thing); endfun\n"
                             "fun fetch() n = 1; increment(&n); return {n: n, next: m => n + m}; endfun\n"
                             "fun quit(n)\n"
                             "    try stop(); catch endtry\n"
                             "endfun\n"
                             "fun more() increment(1); unknown(); endfun\n"
                             "fun spin() while(1) endwhile endfun";

static int released;

static void release(void *data) { (void)data, released++; }

static zengl_error *get_fuel(void *ship, zengl_value *result, void *data) { return (void)data, *result = zengl_int(*(int *)ship), NULL; }

static zengl_error *set_fuel(void *ship, const zengl_value *value, void *data) { return (void)data, *(int *)ship = (int)value->integer, NULL; }

HOST(burn) { return UNUSED, *(int *)zengl_value_data_of(arguments, zengl_get_data(vm)) -= (int)arguments[1].integer, NULL; }

HOST(is_ship) { return UNUSED, *result = zengl_bool(zengl_value_data_of(arguments, zengl_get_data(vm)) != NULL), NULL; }

HOST(stop) { return UNUSED, zengl_error_exit(4); }

HOST(increment) {
    zengl_value next = zengl_int(arguments[0].integer + 1);
    return UNUSED, zengl_set_reference(vm, 0, &next);
}

static zengl_error *break_at_6(zengl_vm *vm, const zengl_place *place, void *data) {
    return place->line == 6 && zengl_call_depth(vm) == 1 ? zengl_locals(vm, data) : NULL;
}

static void expect(zengl_error *error, zengl_error_kind kind, const char *words) {
    assert(error && zengl_error_get_kind(error) == kind && strstr(zengl_error_message(error), words));
    zengl_error_free(error);
}

/* Takes over the map. */
static zengl_value member(zengl_vm *vm, zengl_value map, const char *name) {
    zengl_value key = zengl_string(name, strlen(name)), found;
    assert(map.kind == ZENGL_MAP);
    OK(zengl_array_get(vm, &map, &key, &found));
    zengl_value_free(&key);
    zengl_value_free(&map);
    return found;
}

static zengl_module *new_module(const zengl_type *ship) {
    zengl_module *module;
    zengl_value description;
    OK(zengl_module_extend("builtin", &module));
    OK(zengl_module_add_type(module, ship));
    OK(zengl_module_add(module, "isShip", is_ship, NULL));
    OK(zengl_module_add(module, "stop", stop, NULL));
    OK(zengl_module_add(module, "increment", increment, NULL));
    OK(zengl_module_document(module, "&n", "Adds one."));
    OK(zengl_describe_modules((const zengl_module *[]){module}, 1, &description));
    assert(strstr(zengl_value_bytes(&description, NULL), "\"parameters\": \"&n\""));
    zengl_value_free(&description);
    return module;
}

static zengl_vm *new_vm(zengl_module *module) {
    zengl_compiler *compiler = zengl_compiler_new();
    zengl_program *program;
    zengl_diagnostic found;
    zengl_vm *vm;
    zengl_error *error = zengl_compile(compiler, "t.zl", "a = ;\nb = ;", 11, &program);
    assert(zengl_error_diagnostic(error, 1, &found) && found.is_error && found.place.line == 2 && !zengl_error_diagnostic(error, 2, &found));
    zengl_error_free(error);
    OK(zengl_compiler_set_encoding(compiler, "gbk"));
    OK(zengl_compiler_add_module(compiler, module));
    OK(zengl_compile(compiler, "t.zl", SCRIPT, strlen(SCRIPT), &program));
    assert(zengl_program_diagnostic(program, 0, &found) && !found.is_error && strstr(found.message, "unknown"));
    OK(zengl_vm_new(program, &vm));
    OK(zengl_vm_add_module(vm, module));
    zengl_module_free(module);
    zengl_program_free(program);
    zengl_compiler_free(compiler);
    return vm;
}

int main(void) {
    zengl_type *ship_type, *texture_type;
    OK(zengl_type_new("Ship", release, &ship_type));
    OK(zengl_type_new("Texture", NULL, &texture_type));
    OK(zengl_type_add_method(ship_type, "burn", burn, NULL));
    OK(zengl_type_add_property(ship_type, "fuel", get_fuel, set_fuel, NULL));
    zengl_vm *vm = new_vm(new_module(ship_type));
    OK(zengl_set_data(vm, ship_type));
    OK(zengl_set_base_folder(vm, "/"));
    OK(zengl_allow_ffi(vm));
    OK(zengl_allow_only(vm, (const char *[]){"math"}, 1));
    expect(zengl_run(vm), ZENGL_ERROR_RUNTIME, "does not allow");
    OK(zengl_allow_only(vm, (const char *[]){"builtin"}, 1));
    OK(zengl_run(vm));

    int fuel = 0;
    zengl_value ship = zengl_object_of(ship_type, &fuel), texture = zengl_object_of(texture_type, &fuel), result, one = zengl_int(1);
    OK(zengl_call(vm, "fly", &ship, 1, &result));
    assert(result.kind == ZENGL_BOOL && result.integer == 1 && fuel == 3 && !zengl_value_data(&ship));
    OK(zengl_call(vm, "dock", &texture, 1, &result));
    assert(result.kind == ZENGL_BOOL && result.integer == 0);
    expect(zengl_call(vm, "fly", &texture, 1, NULL), ZENGL_ERROR_RUNTIME, "no property `fuel`");
    zengl_value_free(&ship);
    zengl_value_free(&texture);
    OK(zengl_collect_garbage(vm));
    assert(released == 1);

    OK(zengl_call(vm, "fetch", NULL, 0, &result));
    assert(member(vm, zengl_value_copy(&result), "missing").kind == ZENGL_NULL);
    zengl_value next = member(vm, result, "next");
    OK(zengl_call_value(vm, &next, &one, 1, &result));
    assert(next.kind == ZENGL_FUNCTION && result.integer == 3);
    zengl_value_free(&next);
    expect(zengl_set_reference(vm, 0, &one), ZENGL_ERROR_RUNTIME, "must be a reference");
    expect(zengl_call(vm, "more", NULL, 0, NULL), ZENGL_ERROR_RUNTIME, "must be a reference");
    expect(zengl_call(vm, "missing", NULL, 0, NULL), ZENGL_ERROR_NOT_FOUND, "missing");

    size_t globals, functions;
    zengl_value lists[2], locals, word;
    OK(zengl_globals(vm, &lists[0]));
    OK(zengl_functions(vm, &lists[1]));
    OK(zengl_array_count(vm, &lists[0], &globals));
    OK(zengl_array_count(vm, &lists[1], &functions));
    OK(zengl_get_global(vm, "word", &word));
    assert(globals == 1 && functions == 6 && strcmp(zengl_value_bytes(&word, NULL), "\xe4\xb8\xad") == 0);

    OK(zengl_set_line_hook(vm, break_at_6, &locals));
    expect(zengl_call(vm, "quit", &one, 1, NULL), ZENGL_ERROR_EXIT, "4");
    assert(member(vm, locals, "n").integer == 1);
    OK(zengl_set_step_budget(vm, 100));
    expect(zengl_call(vm, "spin", NULL, 0, NULL), ZENGL_ERROR_LIMIT, "steps");

    zengl_value *owned[] = {&lists[0], &lists[1], &word};
    for (size_t i = 0; i < 3; i++) zengl_value_free(owned[i]);
    zengl_vm_free(vm);
    zengl_type_free(ship_type);
    zengl_type_free(texture_type);
}
