#include "base/buffer.h"

#include <new>
#include <numeric>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace fastmva {

namespace {
constexpr std::size_t kCacheLine = 64;
[[maybe_unused]] constexpr std::size_t kPage = 4 << 10, kHugePage = 2 << 20;
// Below this, glibc keeps a freed block for the next call, which spares clearing its pages again.
[[maybe_unused]] constexpr std::size_t kLargeBlock = 12 << 20;
}  // namespace

std::vector<Index> spread_sample(Index count, Index stride) {
  std::vector<Index> sample;
  for (Index first = 0; first + stride <= count; first += stride)
    sample.push_back(first + (first * 2654435761 >> 16) % stride);
  return sample;
}

std::vector<Index> index_range(Index first, Index last) {
  std::vector<Index> indices(last - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

void* allocate(std::size_t bytes) {
#if defined(__linux__)
  if (bytes >= kLargeBlock) {
    bytes = round_up(bytes, kHugePage);  // which Linux then aligns to them
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    madvise(block, bytes, MADV_HUGEPAGE);
    return block;
  }
#endif
  // Aligned `new` costs a tiny call more than its arithmetic does. The byte before the block says
  // how far it was moved.
  auto* start = static_cast<unsigned char*>(operator new(bytes + kCacheLine));
  const std::size_t shift = kCacheLine - reinterpret_cast<std::uintptr_t>(start) % kCacheLine;
  start[shift - 1] = static_cast<unsigned char>(shift);
#if defined(__linux__)
  if (bytes > kHugePage)
    madvise(start - reinterpret_cast<std::uintptr_t>(start) % kPage, bytes, MADV_HUGEPAGE);
#endif
  return start + shift;
}

void deallocate(void* block, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__)
  if (bytes >= kLargeBlock) {
    munmap(block, round_up(bytes, kHugePage));
    return;
  }
#endif
  auto* aligned = static_cast<unsigned char*>(block);
  operator delete(aligned - aligned[-1]);
}

}  // namespace fastmva
