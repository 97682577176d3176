// A stand-in for NVIDIA's driver, NVRTC, cuBLAS and cuDNN, for tests. It has only the calls that Paddock makes.
// Queued work runs when its stream is synchronised and no sooner, and only then can device memory be touched.
// A call that CUDA's documents forbid is a violation: it fails, and is written to stderr and kept for the test.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

using Work = std::function<void()>;

struct Device {
    bool retained = false;
    int ruin = 0;  // An error that every later call returns.
    size_t used = 0;
};

struct Stream {
    Device* device;
    std::vector<Work> queued, captured;
    bool capturing = false, invalidated = false;
};

extern std::recursive_mutex lock;
extern thread_local Device* current;
// Every handle that has been made and not destroyed.
extern std::set<const void*> handles;

constexpr int ARCHITECTURE = 86, INVALID_VALUE = 1, ILLEGAL_ADDRESS = 700;

int violation(const std::string& what, int status = INVALID_VALUE);
// Counts a call, and returns the failure that a test has planted in it, or 0.
int planted(const char* call);
// Nonzero unless this thread has a context that works.
int needContext(const char* call);
// Nonzero if a stream is being captured, which the call would break.
int needNoCapture(const char* call);
int enqueue(const char* call, Stream* stream, Work work);
bool isDeviceAddress(const void* address);
// Whether the bytes lie in one allocation of the current device. If not, that device is ruined.
bool reaches(const void* address, size_t bytes);

template <class T> T* track(T* handle) { return handles.insert(handle), handle; }

template <class T> int destroy(T* handle) {
    if (!handles.erase(handle)) return violation("a handle is destroyed that does not exist");
    delete handle;
    return 0;
}

#define API extern "C" int
#define TRY(call) if (int status = (call)) return status
#define REQUIRE(condition, status) if (!(condition)) return violation(std::string(__func__) + " needs " #condition, status)
#define CALL std::lock_guard<std::recursive_mutex> guard(lock); TRY(planted(__func__))
#define IN_CONTEXT CALL; TRY(needContext(__func__))
#define OUTSIDE_CAPTURE IN_CONTEXT; TRY(needNoCapture(__func__))
