// Datasets whose stretches are read one by one, in any order.
#include <thread>

#include "pipeline/support.hpp"

namespace forkscan {
namespace {

class RandomAccess : public InFolder {
 protected:
  // In 22 shards, each of which is one stretch.
  [[nodiscard]] std::string shards(const std::string& name) const {
    run({.inputs = {sample_path}, .curation = {.max_ply = 10}, .shard_rows = 250}, name + "/");
    return path(name);
  }

  [[nodiscard]] std::size_t open_files() const {
    std::size_t files = 0;
    for (const fs::path& descriptor : fs::directory_iterator("/proc/self/fd"))
      if (std::error_code gone; fs::read_symlink(descriptor, gone).string().starts_with(path(""))) ++files;
    return files;
  }

  static Lines stretch_of(const Source& source, std::size_t number) {
    const std::uint64_t weight = source.size / 22;
    Lines rows;
    for_each_slice(source, {number * weight, (number + 1) * weight},
                   [&](const ParsedRows& parsed) { rows = spelled(parsed.rows, true); });
    return rows;
  }
};

TEST_F(RandomAccess, ThreadsGetTheRowsAndOnlyAFewFilesStayOpen) {
  const DatasetOpener open = random_access_dataset_opener(open_with_libhdf5, 3);
  std::vector<Source> sources{*open(shards("one")), *open(shards("other"))};
  const Lines all = spelled(rows_of(path("one")), true);
  ASSERT_EQ(all.size(), 22 * 250U);
  const auto read_in_steps_of = [&](std::size_t step) {
    for (std::size_t turn = 0; turn < 44; ++turn) {
      const std::size_t number = turn * step % 22;
      EXPECT_TRUE(
          std::ranges::equal(stretch_of(sources[turn / 3 % 2], number), std::span(all).subspan(250 * number, 250)));
    }
  };
  {
    std::vector<std::jthread> threads;
    for (const std::size_t step : {1, 3, 7, 9}) threads.emplace_back(read_in_steps_of, step);
  }
  EXPECT_EQ(open_files(), 3U);
  sources.clear();
  EXPECT_EQ(open_files(), 0U);
}

TEST_F(RandomAccess, TheManifestIsReadOnceButAChangeIsNoticed) {
  const fs::path folder = shards("one");
  const Source source = *random_access_dataset_opener(open_with_libhdf5, 1)(folder);
  const Lines second = stretch_of(source, 1);
  std::ignore = stretch_of(source, 2);
  fs::remove(folder / shard_name(0, 9, 0));  // Reading the manifest again would find that.
  EXPECT_EQ(stretch_of(source, 1), second);

  const auto refusal = [&] { return message_of<Failure>([&] { std::ignore = stretch_of(source, 2); }); };
  fs::rename(folder / shard_name(0, 3, 0), folder / shard_name(0, 2, 0));
  fs::last_write_time(folder / shard_name(0, 2, 0), fs::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_TRUE(mentions(refusal(), "this shard is altered"));
  std::ignore = written("one/manifest.json", "{}");
  EXPECT_TRUE(mentions(refusal(), "has changed since the run began"));
}

TEST_F(RandomAccess, TheProgramsOwnSourcesHoldNothingOpen) {
  const Source source = *dataset_source(shards("one"));
  EXPECT_EQ(stretch_of(source, 5).size(), 250U);
  EXPECT_EQ(open_files(), 0U);
}

}  // namespace
}  // namespace forkscan
