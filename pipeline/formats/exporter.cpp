#include "formats/exporter.hpp"

namespace forkscan {

const char* ExportFormat::objection(const Row& row) const {
  if (has(needs_result) && row.result == no_result && !(has(keeps_tree_samples) && is_tree_sample(row)))
    return "no result";
  if (has(needs_standard_castling) && !castles_as_standard(row.position)) return "Chess960 castling rights";
  if (most_plies > 0 && ply_of(row.position) > most_plies) return "too high a ply";
  return own_objection != nullptr ? own_objection(row) : nullptr;
}

bool continues_game(const Row& previous, const Row& row, const Origin& origin) {
  return previous.move && row.move && row.file == previous.file &&
         (!origin.has_games || row.offset == previous.offset) && !is_tree_sample(row) &&
         row.result == -previous.result && row.position == after(previous.position, previous.move);
}

}  // namespace forkscan
