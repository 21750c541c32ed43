// One thing that is wrong with a dataset, and the words that all findings share.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace forkscan::report {

struct Finding {
  // The gravest comes first.
  enum class Kind : std::uint8_t {
    wrong_side,
    unrelated_labels,
    constant_scores,
    one_result,
    repeats_another,
    repeats_itself,
    mixed_units
  };
  static constexpr std::array<std::string_view, 7> kind_names{"wrong_side", "unrelated_labels", "constant_scores",
                                                              "one_result", "repeats_another",  "repeats_itself",
                                                              "mixed_units"};

  Kind kind;
  std::string claim;             // What is wrong, in a few words. It follows the subject.
  std::string evidence, advice;  // Whole sentences.
  std::string subject{};         // The source's name, or words for several.
  std::vector<std::uint32_t> sources{};

  [[nodiscard]] std::string_view kind_name() const { return kind_names[static_cast<std::size_t>(kind)]; }
};

// "52%"; and near either end with a decimal, so that "100%" means all.
std::string percent(double share);
// A long path loses its middle.
std::string short_name(std::string_view path);

}  // namespace forkscan::report
