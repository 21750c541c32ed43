// The lists under /source that hold the origins.
#pragma once

#include <array>

#include "base/origin.hpp"

namespace forkscan {

struct OriginText {
  const char *path, *meaning;
  std::string Origin::* member;
  bool is_newer = false;  // The first release did not have it.
};
struct OriginFlag {
  const char *path, *meaning;
  bool Origin::* member;
};

inline constexpr std::array<OriginText, 4> origin_texts{{
    {"source/paths", "each input file, as it was named", &Origin::path},
    {"source/formats", "the format of each input file", &Origin::format},
    {"source/score_units", "the unit of each input file's scores, before scaling", &Origin::score_unit},
    {"source/conventions", "what each input file's scores and results were taken to mean", &Origin::convention, true},
}};
inline constexpr std::array<OriginFlag, 3> origin_flags{{
    {"source/has_plies", "1 if the input file's move numbers are real", &Origin::has_plies},
    {"source/has_moves", "1 if the input file has moves", &Origin::has_moves},
    {"source/has_games", "1 if the rows of one game share their offset", &Origin::has_games},
}};
inline constexpr const char* score_scales_path = "source/score_scales";

}  // namespace forkscan
