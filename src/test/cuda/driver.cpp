// Devices, contexts, memory, streams and graphs, and the controls that tests use.
#include <sys/mman.h>

#include <cstdio>
#include <cstring>

#include "standin.h"

std::recursive_mutex lock;
thread_local Device* current;
std::set<const void*> handles;

namespace {

constexpr size_t SPACE = 1UL << 38, PAGE = 4096, TOTAL_MEMORY = 4UL << 30;
constexpr int OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_CONTEXT = 201, CAPTURE_UNSUPPORTED = 900, CAPTURE_INVALIDATED = 901;

struct Allocation { size_t bytes; Device* device; };
struct Failure { int status, times; };
struct Graph { Device* device; std::vector<Work> work; };

// Addresses are never used twice, so a stale one is always caught.
char* const space = (char*) mmap(nullptr, SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
size_t spaceUsed = 0;
std::map<const char*, Allocation> allocations;
// Allocations that the running stream has reached, by page, which spares most searches.
struct Known { const char *start, *end; } recent[64];
std::map<const char*, size_t> pinned;
std::set<Stream*> streams;
Device devices[4];
int deviceCount = 1;
size_t freeMemory = TOTAL_MEMORY;
std::map<std::string, long> calls;
std::map<std::string, Failure> failures;
std::string violations;

bool isPinned(const void* address, size_t bytes) {
    auto next = pinned.upper_bound((const char*) address);
    return next != pinned.begin() && (const char*) address + bytes <= std::prev(next)->first + std::prev(next)->second;
}

int copy(const char* call, Stream* stream, void* to, const void* from, size_t bytes, const void* host) {
    REQUIRE(bytes > 0 && isPinned(host, bytes), INVALID_VALUE);
    return enqueue(call, stream, [=] {
        if (!isPinned(host, bytes)) violation("pinned memory was freed under a copy");
        else if (reaches(host == to ? from : to, bytes)) memcpy(to, from, bytes);
    });
}

}  // namespace

int violation(const std::string& what, int status) {
    fprintf(stderr, "CUDA violation: %s\n", what.c_str());
    violations += what + "\n";
    return status;
}

int planted(const char* call) {
    calls[call]++;
    auto found = failures.find(call);
    if (found == failures.end() || found->second.times-- <= 0) return 0;
    if (found->second.status == ILLEGAL_ADDRESS) current->ruin = ILLEGAL_ADDRESS;
    return found->second.status;
}

int needContext(const char* call) {
    return current && current->retained ? current->ruin : violation(std::string(call) + " has no context", INVALID_CONTEXT);
}

int needNoCapture(const char* call) {
    for (Stream* stream : streams) {
        if (stream->capturing && stream->device == current) {
            stream->invalidated = true;
            return violation(std::string(call) + " is called during a capture", CAPTURE_UNSUPPORTED);
        }
    }
    return 0;
}

int enqueue(const char* call, Stream* stream, Work work) {
    if (!streams.count(stream) || stream->device != current) return violation(std::string(call) + " has no stream of its context");
    if (!planted(__func__)) (stream->capturing ? stream->captured : stream->queued).push_back(work);
    return 0;
}

bool isDeviceAddress(const void* address) { return address >= space && address < space + SPACE; }

bool reaches(const void* address, size_t bytes) {
    Known& known = recent[(uintptr_t) address / PAGE % std::size(recent)];
    if (address >= known.start && (const char*) address + bytes <= known.end) return true;
    auto next = allocations.upper_bound((const char*) address);
    if (next != allocations.begin()) {
        auto& [start, allocation] = *std::prev(next);
        if ((const char*) address + bytes <= start + allocation.bytes && allocation.device == current) {
            return known = {start, start + allocation.bytes}, true;
        }
    }
    current->ruin = violation("the device reaches outside its allocations", ILLEGAL_ADDRESS);
    return false;
}

// The controls.

extern "C" void standInReset(int count, size_t memory) {
    std::lock_guard<std::recursive_mutex> guard(lock);
    deviceCount = count;
    freeMemory = memory;
    calls.clear();
    failures.clear();
    violations.clear();
}

extern "C" void standInFail(const char* call, int status, int times) { failures[call] = {status, times}; }
extern "C" long standInCalls(const char* call) { return calls[call]; }
extern "C" const char* standInViolations() { return violations.c_str(); }
extern "C" long standInLeaks() { return handles.size() + allocations.size() + pinned.size(); }

// The driver.

API cuInit(unsigned) { CALL; return deviceCount == 0 ? NO_DEVICE : 0; }
API cuDriverGetVersion(int* version) { return *version = 13000, 0; }
API cuDeviceGetCount(int* count) { return *count = deviceCount, 0; }
API cuDeviceGet(int* device, int ordinal) { return *device = ordinal, ordinal < deviceCount ? 0 : INVALID_VALUE; }
API cuDeviceGetName(char* name, int length, int) { return snprintf(name, length, "Stand-in"), 0; }
API cuDeviceTotalMem_v2(size_t* bytes, int) { return *bytes = TOTAL_MEMORY, 0; }

API cuDeviceGetAttribute(int* value, int attribute, int) {
    REQUIRE(attribute == 75 || attribute == 76, INVALID_VALUE);
    return *value = attribute == 75 ? ARCHITECTURE / 10 : ARCHITECTURE % 10, 0;
}

API cuDevicePrimaryCtxRetain(Device** context, int device) {
    CALL;
    *context = track(&devices[device]);
    return devices[device].retained = true, 0;
}

API cuDevicePrimaryCtxRelease_v2(int device) {
    CALL;
    REQUIRE(handles.erase(&devices[device]), INVALID_CONTEXT);
    devices[device].retained = false;
    return devices[device].ruin = 0;
}

API cuCtxSetCurrent(Device* context) { CALL; return current = context, 0; }
API cuCtxSynchronize() { OUTSIDE_CAPTURE; return 0; }

API cuMemAlloc_v2(void** address, size_t bytes) {
    OUTSIDE_CAPTURE;
    REQUIRE(bytes > 0, INVALID_VALUE);
    if (current->used + bytes > freeMemory) return OUT_OF_MEMORY;
    // Aligned to 256 bytes and no more. It starts as NaNs.
    char* pages = space + spaceUsed;
    size_t room = (bytes + 256 + PAGE) / PAGE * PAGE;
    mprotect(pages, room, PROT_READ | PROT_WRITE);
    memset(pages, 0xff, room);
    mprotect(pages, room, PROT_NONE);
    spaceUsed += room;
    current->used += bytes;
    allocations[pages + 256] = {bytes, current};
    return *address = pages + 256, 0;
}

// The calls that give things back do so in a ruined context too, as releasing it would.
#define GIVING_BACK CALL; REQUIRE(current && current->retained, INVALID_CONTEXT); TRY(needNoCapture(__func__))

API cuMemFree_v2(char* address) {
    GIVING_BACK;
    REQUIRE(allocations.count(address) && allocations[address].device == current, INVALID_VALUE);
    current->used -= allocations[address].bytes;
    madvise(address - 256, allocations[address].bytes + 256, MADV_DONTNEED);
    return allocations.erase(address), current->ruin;
}

API cuMemHostAlloc(char** address, size_t bytes, unsigned) {
    OUTSIDE_CAPTURE;
    *address = (char*) memset(new char[bytes], 0xff, bytes);
    return pinned[*address] = bytes, 0;
}

API cuMemFreeHost(char* address) {
    GIVING_BACK;
    REQUIRE(pinned.erase(address), INVALID_VALUE);
    return delete[] address, current->ruin;
}

API cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
    IN_CONTEXT;
    return copy(__func__, stream, to, from, bytes, from);
}

API cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
    IN_CONTEXT;
    return copy(__func__, stream, to, from, bytes, to);
}

API cuStreamCreate(Stream** stream, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(flags == 1, INVALID_VALUE);
    return streams.insert(*stream = track(new Stream{current})), 0;
}

API cuStreamDestroy_v2(Stream* stream) {
    GIVING_BACK;
    REQUIRE(streams.erase(stream) && (stream->queued.empty() || current->ruin), INVALID_VALUE);
    return destroy(stream);
}

API cuStreamSynchronize(Stream* stream) {
    IN_CONTEXT;
    REQUIRE(streams.count(stream) && stream->device == current && !stream->capturing, CAPTURE_UNSUPPORTED);
    mprotect(space, spaceUsed, PROT_READ | PROT_WRITE);
    memset(recent, 0, sizeof recent);
    for (Work& work : stream->queued) {
        if (!current->ruin) work();
    }
    stream->queued.clear();
    mprotect(space, spaceUsed, PROT_NONE);
    return current->ruin;
}

API cuStreamBeginCapture_v2(Stream* stream, int mode) {
    IN_CONTEXT;
    REQUIRE(streams.count(stream) && !stream->capturing && mode == 1, INVALID_VALUE);
    stream->captured.clear();
    stream->invalidated = false;
    return stream->capturing = true, 0;
}

API cuStreamEndCapture(Stream* stream, Graph** graph) {
    std::lock_guard<std::recursive_mutex> guard(lock);
    REQUIRE(streams.count(stream) && stream->capturing, INVALID_VALUE);
    stream->capturing = false;
    TRY(planted(__func__));
    TRY(needContext(__func__));
    if (stream->invalidated) return CAPTURE_INVALIDATED;
    return *graph = track(new Graph{current, stream->captured}), 0;
}

API cuGraphInstantiateWithFlags(Graph** executable, Graph* graph, unsigned long long) {
    IN_CONTEXT;
    REQUIRE(handles.count(graph), INVALID_VALUE);
    return *executable = track(new Graph(*graph)), 0;
}

API cuGraphLaunch(Graph* graph, Stream* stream) {
    IN_CONTEXT;
    REQUIRE(handles.count(graph) && graph->device == current, INVALID_VALUE);
    for (Work& work : graph->work) TRY(enqueue(__func__, stream, work));
    return 0;
}

API cuGraphDestroy(Graph* graph) { CALL; return destroy(graph); }
API cuGraphExecDestroy(Graph* graph) { GIVING_BACK; return destroy(graph); }
