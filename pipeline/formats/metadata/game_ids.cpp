#include "formats/metadata/game_ids.hpp"

#include "base/text.hpp"

namespace forkscan {
namespace {

// All after the host, up to any query; empty for another host.
std::string_view path_on(std::string_view host, std::string_view address) {
  if (!take(address, "https://")) take(address, "http://");
  take(address, "www.");
  if (!take(address, host) || !take(address, "/")) return {};
  return take_while(address, [](char letter) { return letter != '?' && letter != '#'; });
}

}  // namespace

std::string_view lichess_id(std::string_view address) {
  std::string_view path = path_on("lichess.org", address);
  const std::string_view id = take_while(path, [](char letter) { return is_letter(letter) || is_digit(letter); });
  // A player's own address of a game has four more letters.
  const bool is_game = (id.size() == 8 || id.size() == 12) && is_one_of(path, {"", "/", "/white", "/black"}) &&
                       !is_one_of(id, {"analysis", "training", "practice"});
  return is_game ? id.substr(0, 8) : "";
}

std::string_view chesscom_id(std::string_view address) {
  const std::string_view path = path_on("chess.com", address), id = path.substr(path.rfind('/') + 1);
  return path.contains("game/") && std::ranges::all_of(id, is_digit) ? id : "";
}

}  // namespace forkscan
