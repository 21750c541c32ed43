#include "chess/metadata.hpp"

#include <cstring>

#include "base/text.hpp"

namespace forkscan {
namespace {

template <class Value>
void pack_value(const Value& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Value>
Value take_packed(std::string_view& bytes) {
  Value value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

}  // namespace

bool is_same_tag(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, [](char letter, char its_twin) {
    return letter == its_twin || (is_letter(letter) && (letter ^ its_twin) == ' ');
  });
}

void MetadataTable::add_text(std::string_view text) {
  letters_ += text;
  starts_.push_back(letters_.size());
}

MetadataTable::Texts MetadataTable::add_texts(std::span<const std::string_view> texts) {
  if (starts_.empty()) starts_.push_back(0);
  const Texts added{static_cast<std::uint32_t>(starts_.size() - 1), static_cast<std::uint32_t>(texts.size())};
  for (const std::string_view text : texts) add_text(text);
  return added;
}

// The numbers, how many texts there are, and each text after its length.
void MetadataTable::pack(const Row& row, std::string& bytes) const {
  bytes.clear();
  const Entry& entry = entries_[row.metadata];
  pack_value(entry.numbers, bytes);
  pack_value(static_cast<std::uint8_t>(entry.texts.count), bytes);
  for (std::size_t which = 0; which < entry.texts.count; ++which) {
    const std::string_view own = text(row, MetadataText(which));
    pack_value(static_cast<std::uint16_t>(own.size()), bytes);
    bytes += own;
  }
}

void MetadataTable::unpack(Row& row, std::string_view bytes) {
  if (bytes.empty()) return add(row, {}, {});
  const auto own_numbers = take_packed<Metadata>(bytes);
  Texts texts = add_texts({});
  for (const auto all = take_packed<std::uint8_t>(bytes); texts.count < all; ++texts.count) {
    const auto length = take_packed<std::uint16_t>(bytes);
    add_text(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  add(row, own_numbers, texts);
}

}  // namespace forkscan
