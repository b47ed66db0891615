// Memory: a view of values, and an uninitialised array that owns them.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "base/host.h"

namespace fastmva {

constexpr Index divide_up(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return divide_up(count, step) * step; }

template <class T>
class Span {
 public:
  Span(const T* data, Index size) : data_(data), size_(size) {}
  template <class Allocator>
  Span(const std::vector<T, Allocator>& values) : Span(values.data(), values.size()) {}

  Index size() const { return size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](Index k) const { return data_[k]; }
  const T& back() const { return data_[size_ - 1]; }
  Span slice(Index from, Index to) const { return {data_ + from, to - from}; }

 private:
  const T* data_;
  Index size_;
};

// first, first + 1, ..., last - 1.
std::vector<Index> index_range(Index first, Index last);

// One of each whole run of `stride` among 0, ..., count - 1, in step with no cycle.
std::vector<Index> spread_sample(Index count, Index stride);

// Aligned to a cache line. A large block gets huge pages, and costs nothing until it is written.
void* allocate(std::size_t bytes);
void deallocate(void* block, std::size_t bytes);

// A std::vector that may hold millions of values, and then gets huge pages.
template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class U>
  LargeAllocator(LargeAllocator<U>) {}

  T* allocate(std::size_t count) { return static_cast<T*>(fastmva::allocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { fastmva::deallocate(block, count * sizeof(T)); }
  bool operator==(LargeAllocator) const { return true; }
  bool operator!=(LargeAllocator) const { return false; }
};
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size)
      : values_(static_cast<T*>(allocate(size * sizeof(T))), Deallocate{size}) {}

  T* data() const { return values_.get(); }
  T& operator[](Index k) const { return data()[k]; }
  Index size() const { return values_ ? values_.get_deleter().size : 0; }

  // Room for `wanted` values; growing drops the old ones.
  T* reserve(Index wanted) {
    if (wanted > size()) *this = Buffer(wanted);
    return data();
  }

 private:
  struct Deallocate {
    Index size;
    void operator()(T* block) const { deallocate(block, size * sizeof(T)); }
  };
  std::unique_ptr<T, Deallocate> values_{nullptr, Deallocate{0}};
};

}  // namespace fastmva
