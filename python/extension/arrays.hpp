// NumPy arrays on their way in and out.
#pragma once

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "base/errors.hpp"
#include "encode/columns.hpp"

namespace forkscan {

namespace nb = nanobind;

template <class T, nb::ssize_t... Shape>
using Input = nb::ndarray<const T, nb::shape<-1, Shape...>, nb::c_contig, nb::device::cpu>;
using Output = nb::ndarray<nb::numpy>;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

// The array owns the buffer: nothing is copied.
inline Output to_numpy(Buffer buffer, nb::dlpack::dtype type, const std::vector<std::size_t>& shape) {
  auto* const held = new Buffer(std::move(buffer));
  const nb::capsule owner(held, [](void* owned) noexcept { delete static_cast<Buffer*>(owned); });
  return {held->bytes.get(), shape.size(), shape.data(), owner, nullptr, type};
}

inline Output to_numpy(Buffer buffer, NumberType type, const std::vector<std::size_t>& shape) {
  const auto code = type.is_signed ? nb::dlpack::dtype_code::Int : nb::dlpack::dtype_code::UInt;
  return to_numpy(std::move(buffer),
                  nb::dlpack::dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * type.size), 1},
                  shape);
}

inline Output to_numpy(const Buffer& entries, const Column& column) {
  std::vector<std::size_t> shape = column.shape;
  shape.insert(shape.begin(), entries.size / column.entry_size());
  return to_numpy(entries, column.type, shape);
}

// Becomes forkscan.PositionError.
struct PositionError : std::runtime_error {
  PositionError(std::size_t index, const BadRecord& bad)
      : std::runtime_error(fmt::format("position {}: {}", index, bad.what())) {}
};

// Positions as the columns of /positions hold them.
struct Boards {
  Input<Bitboard, 2, 6> pieces;
  Input<std::uint8_t> turn;
  Input<Bitboard> castling;
  Input<std::uint8_t> en_passant;

  [[nodiscard]] std::size_t size() const { return pieces.shape(0); }

  [[nodiscard]] Board at(std::size_t index) const {
    if (index >= std::min({size(), turn.size(), castling.size(), en_passant.size()}))
      throw std::out_of_range("no such position");
    try {
      return board_from(std::span<const Bitboard, 12>(pieces.data() + 12 * index, 12), turn(index), castling(index),
                        en_passant(index));
    } catch (const BadRecord& bad) {
      throw PositionError(index, bad);
    }
  }
};

}  // namespace forkscan
