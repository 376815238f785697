// The C API of zengl. Written by `cargo xtask generate` from crates/zengl-c.
//
// Errors     A function that gives a `zengl_error *` gives NULL on success. Otherwise the caller owns the error,
//            and the function's outputs are untouched. No failure inside the library unwinds into C.
// Ownership  What a function takes is only borrowed for the call, unless it says otherwise. What it gives, or
//            stores through `out`, belongs to the caller, who passes it to the `_free` function of its type.
//            Those accept NULL. Things may be freed in any order, but a VM not while it runs.
// Threads    A program and an interrupter may be used from any thread. All else stays on the thread that made it.
// Text       Names are NUL-terminated UTF-8. A script's strings are bytes with a length.
// Features   A library that is built without `compiler` lacks `zengl_compile*`, and one without `ffi` lacks `zengl_allow_ffi`.

#ifndef ZENGL_H
#define ZENGL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a value holds.
typedef enum zengl_kind {
  ZENGL_INT,
  ZENGL_FLOAT,
  ZENGL_STRING,
  ZENGL_ARRAY,
  ZENGL_POINTER,
  ZENGL_OBJECT,
  ZENGL_NULL,
  ZENGL_BOOL,
  ZENGL_MAP,
  ZENGL_FUNCTION,
} zengl_kind;

// What sort of error it is.
typedef enum zengl_error_kind {
  // The source has errors.
  ZENGL_ERROR_COMPILE,
  // A file cannot be read, or bytes are not a valid program.
  ZENGL_ERROR_LOAD,
  // A run-time error, or a wrong use of this API.
  ZENGL_ERROR_RUNTIME,
  // A limit was reached.
  ZENGL_ERROR_LIMIT,
  // `zengl_interrupt` stopped the script.
  ZENGL_ERROR_INTERRUPTED,
  // The script ended itself; see `zengl_error_status`.
  ZENGL_ERROR_EXIT,
  // There is no such function, global or module.
  ZENGL_ERROR_NOT_FOUND,
} zengl_error_kind;

// What a compile is told of the host.
typedef struct zengl_compiler zengl_compiler;

// Why a call failed. A VM can be used again after one.
typedef struct zengl_error zengl_error;

// Keeps alive what is not null, a bool or a number.
typedef struct zengl_handle zengl_handle;

// Stops a VM from any thread.
typedef struct zengl_interrupter zengl_interrupter;

// Functions that a script loads with `use`.
typedef struct zengl_module zengl_module;

// A compiled and verified script, which any number of VMs on any threads can run.
typedef struct zengl_program zengl_program;

// A kind of object, with its methods and properties.
typedef struct zengl_type zengl_type;

// A program with its own globals and heap. A host function uses the one that it is passed, not its own pointer.
typedef struct zengl_vm zengl_vm;

// A value. All zeros is the integer 0. Null, a bool and a number have no handle, and need not be freed.
typedef struct zengl_value {
  enum zengl_kind kind;
  // Of an integer; 1 or 0 for a bool; for a float, its whole part.
  int64_t integer;
  // Of a float or an integer.
  double real;
  struct zengl_handle *handle;
} zengl_value;

// Supplies the file of an `inc`: stores its text in `source` as a string, which the library takes over, or
// leaves that alone if there is no such file.
typedef void (*zengl_resolver)(const char *path, struct zengl_value *source, void *data);

// A position in a script. Its text is borrowed from the error.
typedef struct zengl_place {
  // Empty at the top level.
  const char *function;
  const char *file;
  uint32_t line;
  uint32_t column;
} zengl_place;

// An error or a warning of the compiler.
typedef struct zengl_diagnostic {
  bool is_error;
  const char *message;
  struct zengl_place place;
} zengl_diagnostic;

// A host function. `vm` and the arguments are borrowed for the call, and are not checked; for `&place` it gets what
// that holds. The library takes over the value that it stores in `result`, which starts as null, and the error that it gives.
typedef struct zengl_error *(*zengl_function)(struct zengl_vm *vm,
                                              const struct zengl_value *arguments,
                                              size_t count,
                                              struct zengl_value *result,
                                              void *data);

// Releases what the host has given the library with a `void *`.
typedef void (*zengl_release)(void *data);

// Reads a property of the object whose data is `object` into `result`, which the library takes over. It must not use a VM.
typedef struct zengl_error *(*zengl_getter)(void *object, struct zengl_value *result, void *data);

// Writes a property, from a borrowed value. It must not use a VM.
typedef struct zengl_error *(*zengl_setter)(void *object,
                                            const struct zengl_value *value,
                                            void *data);

// Takes bytes that the script has written. False makes that a run-time error. It must not use the VM.
typedef bool (*zengl_writer)(const char *bytes, size_t length, void *data);

// Stores up to `capacity` bytes of input, and gives their number: 0 at the end. It must not use the VM.
typedef size_t (*zengl_reader)(char *buffer, size_t capacity, void *data);

// The bounds of a VM. All zeros, which is how it starts, sets no limit and allows no files.
typedef struct zengl_limits {
  // For each run or call that the host starts.
  double timeout_seconds;
  size_t max_memory_bytes;
  uint32_t max_call_depth;
  // Whether the script may reach files, programs, the network, the environment and standard input.
  bool system_access;
} zengl_limits;

// Is called before each line, while the script waits. `vm` and `place` are borrowed. An error stops the script.
typedef struct zengl_error *(*zengl_line_hook)(struct zengl_vm *vm,
                                               const struct zengl_place *place,
                                               void *data);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

struct zengl_compiler *zengl_compiler_new(void);

// Makes a module's functions known, so that calls of them earn no warning.
struct zengl_error *zengl_compiler_add_module(struct zengl_compiler *compiler,
                                              const struct zengl_module *module);

// Gives `def X ___NAME___;` null, a bool, a number or a string.
struct zengl_error *zengl_compiler_define(struct zengl_compiler *compiler,
                                          const char *name,
                                          const struct zengl_value *value);

// Reads source that has no byte-order mark in this encoding, such as "gbk", and not as UTF-8.
struct zengl_error *zengl_compiler_set_encoding(struct zengl_compiler *compiler, const char *label);

// Has `resolver` supply what scripts include. `data` stays the host's, and must outlive the compiler.
struct zengl_error *zengl_compiler_set_resolver(struct zengl_compiler *compiler,
                                                zengl_resolver resolver,
                                                void *data);

void zengl_compiler_free(struct zengl_compiler *compiler);

// Compiles `source`, which messages call `name`. It can include only what a resolver supplies.
struct zengl_error *zengl_compile(const struct zengl_compiler *compiler,
                                  const char *name,
                                  const char *source,
                                  size_t length,
                                  struct zengl_program **out);

// Compiles a file. Without a resolver, what it includes comes from the disk.
struct zengl_error *zengl_compile_file(const struct zengl_compiler *compiler,
                                       const char *path,
                                       struct zengl_program **out);

// A run-time error, for a host function to give.
struct zengl_error *zengl_error_new(const char *message);

// For a host function to give, to end the script as `osExit(status)` does. With status 0, `zengl_run` succeeds.
struct zengl_error *zengl_error_exit(uint8_t status);

// The kind of an error, which must not be NULL.
enum zengl_error_kind zengl_error_get_kind(const struct zengl_error *error);

// What went wrong, borrowed from the error; empty for NULL.
const char *zengl_error_message(const struct zengl_error *error);

// The exit status that fits: 0 for NULL, the script's own if it ended itself, and else 1.
uint8_t zengl_error_status(const struct zengl_error *error);

// Stores the place of the call that is `index` out from the innermost. False if there is none.
bool zengl_error_place(const struct zengl_error *error, size_t index, struct zengl_place *out);

// Stores error or warning number `index` of a failed compile, which is borrowed from the error. False if there is none.
bool zengl_error_diagnostic(const struct zengl_error *error,
                            size_t index,
                            struct zengl_diagnostic *out);

void zengl_error_free(struct zengl_error *error);

// In a host function: stores a value in the place that argument `index`, from 0, is a reference to.
struct zengl_error *zengl_set_reference(struct zengl_vm *vm,
                                        size_t index,
                                        const struct zengl_value *value);

// The standard module of that name, in which to add or replace functions.
struct zengl_error *zengl_module_extend(const char *name, struct zengl_module **out);

// An empty module. It hides a standard one of the same name.
struct zengl_error *zengl_module_new(const char *name, struct zengl_module **out);

// Adds a function. `data` stays the host's, and must outlive every VM that has the module.
struct zengl_error *zengl_module_add(struct zengl_module *module,
                                     const char *name,
                                     zengl_function function,
                                     void *data);

// Documents the function that was added last; or, if `parameters` is NULL, the module.
struct zengl_error *zengl_module_document(struct zengl_module *module,
                                          const char *parameters,
                                          const char *markdown);

// The text of a `zengl-host.json`, as a string. With that file beside the scripts, zengl's tools know these modules.
struct zengl_error *zengl_describe_modules(const struct zengl_module *const *modules,
                                           size_t count,
                                           struct zengl_value *out);

void zengl_module_free(struct zengl_module *module);

// An object without a type, which takes over `data`. `release`, unless NULL, is called once neither the host nor a VM holds
// the object; it must not use a VM.
struct zengl_value zengl_object(void *data,
                                zengl_release release);

// The `data` of an object without a type, borrowed from the value; NULL for anything else.
void *zengl_value_data(const struct zengl_value *value);

// As `zengl_object`, with a type, which must not be NULL, and that type's `release`.
struct zengl_value zengl_object_of(const struct zengl_type *of_type, void *data);

// The `data` of an object of that very type, borrowed from the value; NULL for anything else.
void *zengl_value_data_of(const struct zengl_value *value, const struct zengl_type *of_type);

// A type that messages call `name`.
struct zengl_error *zengl_type_new(const char *name,
                                   zengl_release release,
                                   struct zengl_type **out);

// Adds `object.name(...)`. The first argument is always an object of this type.
struct zengl_error *zengl_type_add_method(struct zengl_type *of_type,
                                          const char *name,
                                          zengl_function method,
                                          void *data);

// Adds `object.name`. Either function may be NULL.
struct zengl_error *zengl_type_add_property(struct zengl_type *of_type,
                                            const char *name,
                                            zengl_getter getter,
                                            zengl_setter setter,
                                            void *data);

// Gives the type's objects its methods and properties, as they are now, in each VM that has the module.
struct zengl_error *zengl_module_add_type(struct zengl_module *module,
                                          const struct zengl_type *of_type);

void zengl_type_free(struct zengl_type *of_type);

// Loads the bytes of a `.zlc` file. Any bytes are either refused or safe to run.
struct zengl_error *zengl_program_load(const char *bytes,
                                       size_t length,
                                       struct zengl_program **out);

// The bytes of its `.zlc` file, as a string.
struct zengl_error *zengl_program_save(const struct zengl_program *program,
                                       struct zengl_value *out);

// What the compiler warned of, as a string.
struct zengl_value zengl_program_warnings(const struct zengl_program *program);

// Stores warning number `index`, which is borrowed from the program. False if there is none.
bool zengl_program_diagnostic(const struct zengl_program *program,
                              size_t index,
                              struct zengl_diagnostic *out);

void zengl_program_free(struct zengl_program *program);

// Sends what the script prints to `writer`, or nowhere if that is NULL. `data` must outlive the VM.
struct zengl_error *zengl_set_output(struct zengl_vm *vm, zengl_writer writer, void *data);

// The same for what it writes to `stderr()`.
struct zengl_error *zengl_set_errors(struct zengl_vm *vm, zengl_writer writer, void *data);

// Makes the script read from `reader`, or find no input if that is NULL. `data` must outlive the VM.
struct zengl_error *zengl_set_input(struct zengl_vm *vm,
                                    zengl_reader reader,
                                    void *data);

// Sets what `osArgs()` gives.
struct zengl_error *zengl_set_arguments(struct zengl_vm *vm,
                                        const char *const *arguments,
                                        size_t count);

struct zengl_value zengl_int(int64_t integer);

struct zengl_value zengl_float(double real);

struct zengl_value zengl_bool(bool truth);

struct zengl_value zengl_null(void);

// A string with a copy of the bytes.
struct zengl_value zengl_string(const char *bytes, size_t length);

// The bytes of a string, followed by a NUL and borrowed from the value; NULL for another kind.
// `length` may be NULL.
const char *zengl_value_bytes(const struct zengl_value *value, size_t *length);

// A value of the caller's own from a borrowed one. Arrays and objects are shared, not duplicated.
struct zengl_value zengl_value_copy(const struct zengl_value *value);

// Frees what the value holds, and makes it 0.
void zengl_value_free(struct zengl_value *value);

// A new, empty array, for use with this VM only.
struct zengl_error *zengl_array_new(struct zengl_vm *vm, struct zengl_value *out);

// The same for a map. The functions for arrays take it too.
struct zengl_error *zengl_map_new(struct zengl_vm *vm, struct zengl_value *out);

// Stores a value after the last element of an array.
struct zengl_error *zengl_array_push(struct zengl_vm *vm,
                                     const struct zengl_value *array,
                                     const struct zengl_value *value);

// The element under a key, which for an array is an integer or a string; null if it is unset.
struct zengl_error *zengl_array_get(struct zengl_vm *vm,
                                    const struct zengl_value *array,
                                    const struct zengl_value *key,
                                    struct zengl_value *out);

struct zengl_error *zengl_array_set(struct zengl_vm *vm,
                                    const struct zengl_value *array,
                                    const struct zengl_value *key,
                                    const struct zengl_value *value);

// The number of elements.
struct zengl_error *zengl_array_count(struct zengl_vm *vm,
                                      const struct zengl_value *array,
                                      size_t *out);

// A new list of each element's key, or else its slot number.
struct zengl_error *zengl_array_keys(struct zengl_vm *vm,
                                     const struct zengl_value *array,
                                     struct zengl_value *out);

// A VM with the standard modules, which writes to the process's standard streams.
struct zengl_error *zengl_vm_new(const struct zengl_program *program, struct zengl_vm **out);

// Lets the script `use` the module, as it is now.
struct zengl_error *zengl_vm_add_module(struct zengl_vm *vm, const struct zengl_module *module);

void zengl_vm_free(struct zengl_vm *vm);

// Runs the top level. That is where `use` takes effect, so it comes before any call.
struct zengl_error *zengl_run(struct zengl_vm *vm);

// Calls the script's `function` or `Class.function`. `out` may be NULL.
struct zengl_error *zengl_call(struct zengl_vm *vm,
                               const char *name,
                               const struct zengl_value *arguments,
                               size_t count,
                               struct zengl_value *out);

// Calls a function value. To call one later, keep a `zengl_value_copy` of it.
struct zengl_error *zengl_call_value(struct zengl_vm *vm,
                                     const struct zengl_value *function,
                                     const struct zengl_value *arguments,
                                     size_t count,
                                     struct zengl_value *out);

struct zengl_error *zengl_get_global(struct zengl_vm *vm,
                                     const char *name,
                                     struct zengl_value *out);

struct zengl_error *zengl_set_global(struct zengl_vm *vm,
                                     const char *name,
                                     const struct zengl_value *value);

struct zengl_error *zengl_set_limits(struct zengl_vm *vm, const struct zengl_limits *limits);

// Lets the script `use` no modules but these.
struct zengl_error *zengl_allow_only(struct zengl_vm *vm, const char *const *modules, size_t count);

// Lets a script with system access `use ffi`, and so do whatever the process can.
struct zengl_error *zengl_allow_ffi(struct zengl_vm *vm);

// Makes the script's relative paths start at `folder`. It does not confine them.
struct zengl_error *zengl_set_base_folder(struct zengl_vm *vm, const char *folder);

// Keeps a pointer with this VM, where its host functions find it. It stays the host's.
struct zengl_error *zengl_set_data(struct zengl_vm *vm, void *data);

// What `zengl_set_data` has kept, or NULL.
void *zengl_get_data(struct zengl_vm *vm);

// Frees what the script can no longer reach, and releases the host's objects among that.
struct zengl_error *zengl_collect_garbage(struct zengl_vm *vm);

// NULL if `vm` is. It may outlive the VM.
struct zengl_interrupter *zengl_interrupter_new(struct zengl_vm *vm);

// Stops the running script, or else the next one. It may be called from a signal handler.
void zengl_interrupt(const struct zengl_interrupter *interrupter);

void zengl_interrupter_free(struct zengl_interrupter *interrupter);

// Lets later runs and calls take `steps` instructions between them, on any machine. The VM becomes much slower.
struct zengl_error *zengl_set_step_budget(struct zengl_vm *vm,
                                          uint64_t steps);

// Has `hook` called before each line, for breakpoints and stepping. The VM becomes much slower. `data` must outlive it.
struct zengl_error *zengl_set_line_hook(struct zengl_vm *vm,
                                        zengl_line_hook hook,
                                        void *data);

// In a line hook: the number of active calls, with the top level.
size_t zengl_call_depth(struct zengl_vm *vm);

// In a line hook: a new map of the innermost function's parameters and variables.
struct zengl_error *zengl_locals(struct zengl_vm *vm, struct zengl_value *out);

// A new list of the names of the script's globals.
struct zengl_error *zengl_globals(struct zengl_vm *vm, struct zengl_value *out);

// A new list of the names of the script's functions.
struct zengl_error *zengl_functions(struct zengl_vm *vm, struct zengl_value *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ZENGL_H */
