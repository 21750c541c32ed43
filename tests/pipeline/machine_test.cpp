// Checksums, CPU quotas and threads.
#include <tbb/parallel_for.h>

#include <latch>

#include "base/checksums.hpp"
#include "base/threads.hpp"
#include "packing/deflate.hpp"
#include "pipeline/support.hpp"

namespace forkscan {
namespace {

// Word by word, with the carry added back at each step.
std::uint32_t slow_fletcher(const Bytes& bytes) {
  std::uint32_t words = 0, running = 0;
  const auto add = [](std::uint32_t sum, std::uint32_t more) {
    return sum + more - (sum + more > 0xFFFF ? 0xFFFF : 0);
  };
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    words = add(words, 256 * unsigned(bytes[at]) + (at + 1 < bytes.size() ? unsigned(bytes[at + 1]) : 0));
    running = add(running, words);
  }
  return running << 16 | words;
}

TEST(Fletcher, IsTheSumOfItsDefinitionAtEveryLength) {
  for (const std::size_t size : {0, 1, 2, 63, 64, 65, 1001, 16'384, 16'385, 100'000}) {
    Bytes noise(size);
    for (std::uint64_t at = 0; std::byte& byte : noise) byte = std::byte(stir(++at));
    for (const Bytes& bytes : {noise, Bytes(size), Bytes(size, std::byte{0xFF})})
      EXPECT_EQ(fletcher32(bytes), slow_fletcher(bytes)) << size;
  }
}

TEST(Adler, IsTheSumOfItsDefinitionAtEveryLength) {
  for (const std::size_t size : {0, 1, 127, 128, 129, 1001, 32'767, 32'768, 32'769, 1'000'000}) {
    Bytes noise(size);
    for (std::uint64_t at = 0; std::byte& byte : noise) byte = std::byte(stir(++at));
    for (const Bytes& bytes : {noise, Bytes(size), Bytes(size, std::byte{0xFF})}) {
      std::uint32_t sum = 1, running = 0;
      for (const std::byte byte : bytes) {
        sum = (sum + unsigned(byte)) % 65'521;
        running = (running + sum) % 65'521;
      }
      EXPECT_EQ(adler32(bytes), running << 16 | sum) << size;
    }
  }
}

class Quota : public InFolder {
 protected:
  void put(std::string_view name, std::string_view text) const { std::ignore = written(name, text); }
  [[nodiscard]] int of(std::string_view memberships) const { return cpu_quota(memberships, path("")).value_or(0); }
};

TEST_F(Quota, IsTheLowestOfAGroupAndThoseAboveIt) {
  put("job/cpu.max", "250000 100000\n");
  put("job/step/cpu.max", "max 100000\n");
  put("job/small/cpu.max", "5000 100000\n");
  EXPECT_EQ(of("0::/job/step\n"), 3);
  EXPECT_EQ(of("0::/job/small\n"), 1);
  EXPECT_EQ(of("0::/\n"), 0);
}

TEST_F(Quota, IsFoundInVersion1AndAtAContainersTop) {
  put("cpu/cpu.cfs_period_us", "100000\n");
  put("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(of("4:cpu,cpuacct:/docker/abc\n"), 0);
  put("cpu/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(of("5:memory:/\n4:cpu,cpuacct:/docker/abc\n0::/\n"), 4);
  EXPECT_EQ(of("3:cpuset:/\n"), 0);
}

// Each task ends only when all have begun, so this would not end if a thread took none.
TEST(Threads, AllTakeTasksAndAnErrorComesBack) {
  constexpr int threads = 5;
  std::latch all_begun(threads);
  const auto work = [&] {
    tbb::parallel_for(0, threads, [&](int) { all_begun.arrive_and_wait(); }, tbb::simple_partitioner());
    throw Failure("after the work");
  };
  EXPECT_EQ(message_of<Failure>([&] { run_on_threads(threads, work); }), "after the work");
}

}  // namespace
}  // namespace forkscan
