#include "formats/pgn/signatures.hpp"

namespace forkscan::pgn {
namespace {

struct ProgramSignature {
  ScoreSyntax syntax;
  std::vector<std::string_view> marks;  // The source must contain one of these, if there are any.
  std::vector<std::string_view> conventions;
};

// The first matching row applies, and the last row of each syntax has no marks.
const std::vector<ProgramSignature>& get_signatures() {
  using enum ScoreSyntax;
  // clang-format off
  static const std::vector<ProgramSignature> signatures{
    {eval_variation, {},                                                    {"(e4 e5 {[%eval 0.30,18]})"}},
    {analysis,       {},                                                    {R"({"eval": 30})"}},
    {eval_list,      {},                                                    {"[%evp 0,1,20,30]"}},
    {eval_pawns,     {},                                                    {"[%eval 0.30]"}},
    {eval_whole,     {},                                                    {"[%eval 30]"}},
    {eval_depth,     {"ChessGUI"},                                          {"[%eval -77,23]"}},
    {eval_depth,     {"[%evp", "[%wdl", "Tactical Analysis", "ChessBase"},  {"[%eval 30,22]"}},
    {eval_depth,     {"[%emt"},                                             {"[%eval -77,23]", "[%eval 30,22] [%emt]"}},
    {eval_depth,     {},                                                    {"[%eval -77,23]", "[%eval 30,22]"}},
    {report_pawns,   {"[Annotator \"Fritz", "[Annotator \"Deep Fritz"},     {"{0.30/18}"}},
    {report_pawns,   {},                                                    {"{+0.40/9 0.02s}"}},
    {report_whole,   {},                                                    {"{40/9 20ms}"}},
    {arena,          {},                                                    {"{(e4) +0.40/9 0}"}},
    {tcec,           {},                                                    {"{wv=0.80}"}},
    {bare,           {},                                                    {"{+0.40}"}},
  };
  // clang-format on
  return signatures;
}

}  // namespace

std::vector<Convention> get_candidate_conventions(ScoreSyntax syntax, std::string_view prefix) {
  const auto is_in_prefix = [&](std::string_view mark) { return prefix.contains(mark); };
  const auto signature = std::ranges::find_if(get_signatures(), [&](const ProgramSignature& row) {
    return row.syntax == syntax && (row.marks.empty() || std::ranges::any_of(row.marks, is_in_prefix));
  });
  std::vector<Convention> candidates;
  for (const std::string_view name : signature->conventions) candidates.push_back(convention_named(name));
  return candidates;
}

}  // namespace forkscan::pgn
