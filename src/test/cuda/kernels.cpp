// NVRTC, modules and launches. g++ compiles a kernel, with a check before each access to memory.
#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>

#include "standin.h"

// Saves the callee's registers and the stack pointer in `from`, and resumes what `to` holds.
extern "C" void switchStack(void** from, void* to);
asm(R"(
    .text
switchStack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
)");

namespace {

constexpr size_t MOST_THREADS = 1024, STACK = 1 << 16, MOST_ARGUMENT_BYTES = 4096, LARGEST_MODULE = 1 << 18;
constexpr int INVALID_IMAGE = 200, MISALIGNED_ADDRESS = 716, COMPILATION = 6;

struct Program { std::string source, log, cubin; };

struct Module {
    Device* device;
    const char* base;
    void (*enter)(const void*);
    unsigned* const* indices;
    size_t argumentBytes, blockThreads;
};

// The launch that is running.
struct alignas(64) {
    char stacks[MOST_THREADS][STACK];
    char arguments[MOST_ARGUMENT_BYTES];
    void* resume[MOST_THREADS];
    void* scheduler;
    const Module* module;
    unsigned thread, ended;
} launch;

void yield() { switchStack(&launch.resume[launch.thread], launch.scheduler); }

void threadMain() {
    launch.module->enter(launch.arguments);
    launch.ended++;
    yield();
}

// Each round takes every thread to its next barrier. The order alternates, so that a missing barrier shows.
void runBlock(unsigned block, unsigned threads) {
    for (unsigned i = 0; i < threads; i++) {
        void** top = (void**) (launch.stacks[i] + STACK - i % 64 * 64);
        top[-2] = (void*) threadMain;
        launch.resume[i] = top - 8;
    }
    launch.ended = 0;
    for (unsigned round = block; launch.ended == 0; round++) {
        for (unsigned i = 0; i < threads; i++) {
            *launch.module->indices[0] = launch.thread = round % 2 ? threads - 1 - i : i;
            switchStack(&launch.scheduler, launch.resume[launch.thread]);
            if (current->ruin) return;
        }
    }
    if (launch.ended != threads) current->ruin = violation("only some threads of a block reach a barrier", ILLEGAL_ADDRESS);
}

inline void touch(const char* address, size_t bytes) {
    if (address >= (char*) &launch && address < (char*) (&launch + 1)) return;
    bool own = address >= launch.module->base && address < launch.module->base + LARGEST_MODULE && !isDeviceAddress(address);
    if (!own && !reaches(address, bytes)) yield();
}

std::string contents(const std::string& file) {
    std::ifstream in(file);
    return std::string(std::istreambuf_iterator<char>(in), {});
}

}  // namespace

extern "C" {

void __syncthreads() { yield(); }

// What g++'s sanitizers call.
#define ACCESS(n)                                                  \
    void __asan_load##n##_noabort(char* at) { touch(at, n); }     \
    void __asan_store##n##_noabort(char* at) { touch(at, n); }
ACCESS(1) ACCESS(2) ACCESS(4) ACCESS(8) ACCESS(16)
void __asan_loadN_noabort(char* at, size_t n) { touch(at, n); }
void __asan_storeN_noabort(char* at, size_t n) { touch(at, n); }
void __ubsan_handle_type_mismatch_v1(void*, void*) {
    current->ruin = violation("a kernel uses a misaligned address", MISALIGNED_ADDRESS);
    yield();
}

const char* nvrtcGetErrorString(int) { return "NVRTC_ERROR"; }
}

API nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 0; }
API nvrtcGetNumSupportedArchs(int* count) { return *count = 1, 0; }
API nvrtcGetSupportedArchs(int* all) { CALL; return *all = ARCHITECTURE, 0; }
API nvrtcGetProgramLogSize(Program* program, size_t* size) { return *size = program->log.size() + 1, 0; }
API nvrtcGetProgramLog(Program* program, char* log) { return strcpy(log, program->log.c_str()), 0; }
API nvrtcGetCUBINSize(Program* program, size_t* size) { return *size = program->cubin.size() + 1, 0; }
API nvrtcGetCUBIN(Program* program, char* cubin) { return strcpy(cubin, program->cubin.c_str()), 0; }
API nvrtcDestroyProgram(Program** program) { CALL; return destroy(*program); }

API nvrtcCreateProgram(Program** program, const char* source, const char*, int, const char**, const char**) {
    CALL;
    return *program = track(new Program{source}), 0;
}

// The "cubin" is the path of a shared library. The source stays beside it, for the real NVRTC to compile.
API nvrtcCompileProgram(Program* program, int count, const char** options) {
    CALL;
    REQUIRE(count > 0 && options[0] == "--gpu-architecture=sm_" + std::to_string(ARCHITECTURE), INVALID_VALUE);
    std::string stem = FOLDER "/kernels/" + std::to_string(std::hash<std::string>()(program->source));
    program->cubin = stem + ".so";
    if (access(program->cubin.c_str(), F_OK) == 0) return 0;
    std::ofstream(stem + ".cu") << program->source;
    // NVRTC fuses products with sums wherever it can.
    std::string fusing = __builtin_cpu_supports("fma") ? "-mfma -ffp-contract=fast -fexpensive-optimizations " : "";
    std::string command = "cd '" FOLDER "/kernels' && name=$(basename '" + stem + "') && echo ENTRY | "
        "g++ -std=c++17 -O1 -pipe -fPIC -shared -nostdlib -fno-exceptions -fno-strict-aliasing -fsanitize=kernel-address,alignment "
        "--param asan-instrumentation-with-call-threshold=0 --param asan-stack=0 --param asan-globals=0 " + fusing +
        "-include ../device.h -include $name.cu -x c++ - -x none ../libcuda.so.1 -lgcc -o $name.$$ 2>$name.log && mv $name.$$ $name.so";
    if (system(command.c_str()) == 0) return 0;
    program->log = contents(stem + ".log");
    return violation("a kernel does not compile: " + program->log, COMPILATION);
}

API cuModuleLoadData(Module** module, const char* image) {
    OUTSIDE_CAPTURE;
    void* library = dlopen(image, RTLD_NOW);
    if (!library) return violation(dlerror(), INVALID_IMAGE);
    Dl_info where;
    dladdr(dlsym(library, "enter"), &where);
    *module = track(new Module{
        current, (char*) where.dli_fbase, (void (*)(const void*)) dlsym(library, "enter"), (unsigned**) dlsym(library, "indices"),
        *(size_t*) dlsym(library, "argumentBytes"), *(size_t*) dlsym(library, "blockThreads")});
    return 0;
}

API cuModuleGetFunction(Module** function, Module* module, const char* name) {
    IN_CONTEXT;
    REQUIRE(handles.count(module) && strcmp(name, "run") == 0, INVALID_VALUE);
    return *function = module, 0;
}

API cuModuleUnload(Module* module) { CALL; return destroy(module); }

API cuLaunchKernel(Module* module, unsigned blocks, unsigned gridY, unsigned gridZ, unsigned threads, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, Stream* stream, char** parameters, void** extra) {
    IN_CONTEXT;
    REQUIRE(handles.count(module) && module->device == current, INVALID_VALUE);
    REQUIRE(blocks > 0 && blocks <= INT32_MAX && gridY == 1 && gridZ == 1, INVALID_VALUE);
    REQUIRE(threads == module->blockThreads && threads <= MOST_THREADS && blockY == 1 && blockZ == 1, INVALID_VALUE);
    REQUIRE(sharedBytes == 0 && !extra && module->argumentBytes <= MOST_ARGUMENT_BYTES, INVALID_VALUE);
    std::string arguments(parameters[0], module->argumentBytes);
    return enqueue(__func__, stream, [=] {
        launch.module = module;
        arguments.copy(launch.arguments, arguments.size());
        *module->indices[2] = blocks;
        for (unsigned block = blocks; block-- > 0 && !current->ruin;) {
            *module->indices[1] = block;
            runBlock(block, threads);
        }
    });
}
