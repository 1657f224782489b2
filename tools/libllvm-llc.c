// A small llc on top of any libLLVM, for the ROCm releases, whose wheels hold no programs.
//
//   libllvm-llc LIBRARY [-mtriple=T] [-mcpu=GPU] [-mattr=F] [-ON] [-passes=P] [-o OUT] [OPTION...] [IR FILE]
//
// It writes assembly. -passes= first runs a pipeline such as default<O3>, as opt would.
// Unlike the real llc, it lists the options that LLVM leaves out of --help-hidden and
// --print-all-options, which is the only way to learn their defaults.

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library;

static void fail(const char *message) {
  fprintf(stderr, "libllvm-llc: error: %s\n", message);
  exit(1);
}

static void *symbol(const char *name) {
  void *found = dlsym(library, name);
  if (!found) fail(dlerror());
  return found;
}

// Of two symbols that different releases export for one purpose, the one that this library has.
static void *either_symbol(const char *one, const char *other) {
  void *found = dlsym(library, one);
  return found ? found : symbol(other);
}

// Calls a function of LLVM's C API that returns a pointer, or one that returns true on failure.
#define CALL(name, ...) ((void *(*)())symbol(#name))(__VA_ARGS__)
#define FAILS(name, ...) ((int (*)())symbol(#name))(__VA_ARGS__)

struct arguments {
  const char *triple, *cpu, *features, *passes, *input, *output;
  int level;
  // The rest, which LLVM parses.
  const char **options;
  int option_count;
};

static bool take(const char *argument, const char *prefix, const char **value) {
  if (strncmp(argument, prefix, strlen(prefix)) != 0) return false;
  *value = argument + strlen(prefix);
  return true;
}

static struct arguments parse_arguments(int count, char **words) {
  struct arguments given = {.triple = "amdgcn-amd-amdhsa", .cpu = "", .features = "", .output = "-", .level = 2};
  given.options = calloc(count + 1, sizeof *given.options);
  given.options[given.option_count++] = "libllvm-llc";
  for (int i = 0; i < count; i++) {
    const char *word = words[i];
    if (take(word, "-mtriple=", &given.triple) || take(word, "-mcpu=", &given.cpu) ||
        take(word, "-mattr=", &given.features) || take(word, "-passes=", &given.passes))
      continue;
    if (strlen(word) == 3 && word[0] == '-' && word[1] == 'O')
      given.level = word[2] - '0';
    else if (strcmp(word, "-o") == 0 && i + 1 < count)
      given.output = words[++i];
    else if (word[0] != '-' || word[1] == '\0')
      given.input = word;
    else
      given.options[given.option_count++] = word;
  }
  return given;
}

static void initialise_back_end(void) {
  const char *parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    char amdgpu[64], all[64];
    snprintf(amdgpu, sizeof amdgpu, "LLVMInitializeAMDGPU%s", parts[i]);
    snprintf(all, sizeof all, "LLVMInitializeAll%ss", parts[i]);
    ((void (*)(void))either_symbol(amdgpu, all))();
  }
}

// No headers come with the libraries, so the types below mirror the starts of LLVM's classes.
enum { HIDDEN = 1, REALLY_HIDDEN = 2 };
struct option {
  void *vtable;
  uint16_t occurrences_seen;
  uint16_t occurrences_allowed : 3, value_expected : 2, visibility : 2;
};
struct string_entry { size_t key_length; struct option *option; };
struct dense_bucket { const char *key; size_t key_length; struct option *option; };

// The table of options has had four layouts.
union option_table {
  // StringMap, until LLVM 21 and ROCm 7.2.
  struct { struct string_entry **buckets; uint32_t capacity, count, tombstones, entry_size; } string;
  // DenseMap: in LLVM 22, in ROCm 10.0 and in LLVM 23.
  struct { struct dense_bucket *buckets; uint32_t count, tombstones, capacity; } dense;
  struct { struct dense_bucket *buckets; uint32_t count, capacity; } no_tombstones;
  struct { struct dense_bucket *buckets; uint32_t *used; uint32_t count, capacity; } with_bitmap;
};

// Both kinds of table mark a free bucket with an address that nothing can have.
static bool is_address(const void *pointer) { return (intptr_t)pointer > 0; }

static void unhide(struct option *option) {
  if (option->visibility == REALLY_HIDDEN) option->visibility = HIDDEN;
}

// Returns whether it met as many options as the table says that it holds.
static bool unhide_in_string_map(const union option_table *table) {
  uint32_t met = 0;
  for (uint32_t i = 0; i < table->string.capacity; i++) {
    if (!is_address(table->string.buckets[i])) continue;
    unhide(table->string.buckets[i]->option);
    met++;
  }
  return met == table->string.count;
}

static bool unhide_in_dense_map(const union option_table *table) {
  struct dense_bucket *buckets = table->dense.buckets;
  uint32_t count = table->dense.count, capacity = table->dense.capacity, *used = NULL;
  if ((void *)table->with_bitmap.used == buckets + table->with_bitmap.capacity) {
    count = table->with_bitmap.count;
    capacity = table->with_bitmap.capacity;
    used = table->with_bitmap.used;
  } else if (table->no_tombstones.capacity > count) {
    capacity = table->no_tombstones.capacity;
  }
  uint32_t met = 0;
  for (uint32_t i = 0; i < capacity; i++) {
    bool is_used = used ? used[i / 32] >> i % 32 & 1 : is_address(buckets[i].key);
    if (!is_used) continue;
    unhide(buckets[i].option);
    met++;
  }
  return met == count;
}

static void unhide_options(void) {
  // cl::SubCommand::getTopLevel(), which before LLVM 16 was a variable.
  void *(*get_top_level)(void) = dlsym(library, "_ZN4llvm2cl10SubCommand11getTopLevelEv");
  void *top_level = get_top_level ? get_top_level() : *(void **)symbol("_ZN4llvm2cl18TopLevelSubCommandE");
  const union option_table *table = CALL(_ZN4llvm2cl20getRegisteredOptionsERNS0_10SubCommandE, top_level);
  bool is_string_map = table->string.entry_size == sizeof(struct string_entry);
  if (!(is_string_map ? unhide_in_string_map(table) : unhide_in_dense_map(table)))
    fail("this library's table of options has a layout that is not known here");
}

// The C API's wrapper hides errors, so this calls cl::ParseCommandLineOptions, in either signature.
static void parse_options(const struct arguments *given) {
  void (*parse)(int, const char **, const char *, size_t, void *, void *, void *, long) = either_symbol(
      "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamES2_b",
      "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamEPNS_3vfs10FileSystemES2_b");
  parse(given->option_count, given->options, "", 0, NULL, NULL, NULL, 0);
  // cl::PrintOptionValues, which prints only under --print-all-options.
  CALL(_ZN4llvm2cl17PrintOptionValuesEv, NULL);
}

static void compile(const struct arguments *given, void *machine) {
  enum { ASSEMBLY_FILE = 0 };
  void *buffer, *module;
  char *error;
  bool is_unread = strcmp(given->input, "-") == 0
                       ? FAILS(LLVMCreateMemoryBufferWithSTDIN, &buffer, &error)
                       : FAILS(LLVMCreateMemoryBufferWithContentsOfFile, given->input, &buffer, &error);
  if (is_unread || FAILS(LLVMParseIRInContext, CALL(LLVMContextCreate, NULL), buffer, &module, &error)) fail(error);
  CALL(LLVMSetTarget, module, given->triple);
  CALL(LLVMSetModuleDataLayout, module, CALL(LLVMCreateTargetDataLayout, machine));
  if (given->passes) {
    void *failure = CALL(LLVMRunPasses, module, given->passes, machine, CALL(LLVMCreatePassBuilderOptions, NULL));
    if (failure) fail(CALL(LLVMGetErrorMessage, failure));
  }
  if (FAILS(LLVMTargetMachineEmitToFile, machine, module, given->output, ASSEMBLY_FILE, &error)) fail(error);
}

int main(int count, char **words) {
  enum { POSITION_INDEPENDENT = 2, DEFAULT_CODE_MODEL = 0 };
  if (count < 2) fail("usage: libllvm-llc LIBRARY [ARGUMENT...]");
  library = dlopen(words[1], RTLD_LAZY | RTLD_GLOBAL);
  if (!library) fail(dlerror());
  struct arguments given = parse_arguments(count - 2, words + 2);
  initialise_back_end();
  unhide_options();
  parse_options(&given);

  void *target;
  char *error;
  if (FAILS(LLVMGetTargetFromTriple, given.triple, &target, &error)) fail(error);
  void *machine = CALL(LLVMCreateTargetMachine, target, given.triple, given.cpu, given.features, given.level,
                       POSITION_INDEPENDENT, DEFAULT_CODE_MODEL);
  CALL(LLVMSetTargetMachineAsmVerbosity, machine, true);
  if (given.input) compile(&given, machine);
  return 0;
}
