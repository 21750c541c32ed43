#include "io/compression.hpp"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/libarchive.hpp"

namespace forkscan {
namespace {

using namespace std::string_view_literals;

enum class Packing : std::uint8_t { none, gzip, bzip2, xz, zstd };

Packing packing_of(PeekStream& stream) {
  const std::string_view head = stream.peek(10);
  if (head.size() < 4) return Packing::none;
  if (head.starts_with("\x1F\x8B\x08") && (head[3] & 0xE0) == 0) return Packing::gzip;
  if (head.starts_with("BZh") && is_digit(head[3])) return Packing::bzip2;
  if (head.starts_with("\xFD\x37zXZ\0"sv)) return Packing::xz;
  // Lichess's dumps begin with a skippable frame.
  const bool skippable = (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18";
  return skippable || head.starts_with("\x28\xB5\x2F\xFD") ? Packing::zstd : Packing::none;
}

// Reads a decompressor's output piece by piece, so that none of it is lost when damage follows.
class Decompressor : public Stream {
 public:
  explicit Decompressor(bool is_lenient) : is_lenient_(is_lenient) {}

  std::size_t read(char* out, std::size_t size) final {
    std::size_t total_size = 0;
    try {
      while (total_size < size && !has_ended_) {
        const std::size_t piece_size = read_piece(out + total_size, size - total_size);
        has_ended_ = piece_size == 0;
        total_size += piece_size;
      }
    } catch (const DamagedArchive& damage) {
      if (!is_lenient_) throw Failure(fmt::format("{}{}", damage.what(), truncation_hint));
      error_ = damage.cause;
      has_ended_ = true;
    }
    return total_size;
  }
  [[nodiscard]] std::string get_error() const final { return error_; }

 private:
  // Writes at most `size` bytes, and returns their number, which is 0 only at the end. Throws DamagedArchive.
  virtual std::size_t read_piece(char* out, std::size_t size) = 0;

  bool is_lenient_, has_ended_ = false;
  std::string error_;
};

// libarchive cannot raise libzstd's limit on the window, which `zstd --long=31` exceeds.
class ZstdStream final : public Decompressor {
 public:
  ZstdStream(std::unique_ptr<Stream> packed, std::string name, bool is_lenient)
      : Decompressor(is_lenient), packed_(std::move(packed)), name_(std::move(name)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  [[nodiscard]] std::uint64_t progress() const override { return packed_->progress(); }

 private:
  std::size_t read_piece(char* out, std::size_t size) override {
    ZSTD_outBuffer output{out, size, 0};
    while (output.pos == 0) {
      if (input_.pos == input_.size) input_ = {block_.data(), packed_->read(block_.data(), block_.size()), 0};
      if (input_.size == 0 && is_between_frames_) break;
      const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_isError(status) != 0) fail_damaged(name_, progress(), ZSTD_getErrorName(status));
      is_between_frames_ = status == 0;
      if (input_.size == 0 && output.pos == 0 && status != 0)
        fail_damaged(name_, progress(), "the zstd data ends early");
    }
    return output.pos;
  }

  std::unique_ptr<Stream> packed_;
  std::string name_, block_ = std::string(packed_block, '\0');
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer input_{};
  bool is_between_frames_ = true;
};

// libarchive does not check gzip's CRC. ISA-L does, and is faster.
class GzipStream final : public Decompressor {
 public:
  GzipStream(std::unique_ptr<Stream> packed, std::string name, bool is_lenient)
      : Decompressor(is_lenient), packed_(std::move(packed)), name_(std::move(name)) {
    isal_inflate_init(&state_);
    state_.block_state = ISAL_BLOCK_FINISH;
  }

  [[nodiscard]] std::uint64_t progress() const override { return packed_->progress(); }

 private:
  std::size_t read_piece(char* out, std::size_t size) override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(out);
    state_.avail_out = size;
    while (state_.avail_out == size) {
      if (state_.block_state == ISAL_BLOCK_FINISH && !begin_member()) break;
      const bool fed = has_input();
      const std::uint32_t room = state_.avail_out;
      require(after_isal(isal_inflate(&state_)));
      if (!fed && room == state_.avail_out && state_.block_state != ISAL_BLOCK_FINISH) require(ISAL_END_INPUT);
    }
    return size - state_.avail_out;
  }

  void require(int status) const {
    if (status == ISAL_DECOMP_OK) return;
    if (status == ISAL_END_INPUT) fail_damaged(name_, progress(), "the gzip data ends early");
    fail_damaged(name_, progress(), status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "invalid gzip data");
  }

  // Adds to the input that is still unused. False if there is no more.
  bool read_more() {
    const std::size_t unused = state_.avail_in;
    input_.erase(0, input_.size() - unused);
    packed_->append_to(input_, std::max(packed_block, unused));
    state_.next_in = reinterpret_cast<std::uint8_t*>(input_.data());
    state_.avail_in = input_.size();
    return input_.size() > unused;
  }

  bool has_input() { return state_.avail_in > 0 || read_more(); }

  // ISA-L loses its place in a header that comes in pieces, so it is given the whole header at once.
  int try_header() {
    std::uint8_t* const start = state_.next_in;
    const std::uint32_t size = state_.avail_in;
    isal_inflate_reset(&state_);
    isal_gzip_header header{};
    const int status = isal_read_gzip_header(&state_, &header);
    if (status == ISAL_END_INPUT) {
      state_.next_in = start;
      state_.avail_in = size;
    }
    return status;
  }

  bool begin_member() {
    for (; has_input() && *state_.next_in == 0; --state_.avail_in) ++state_.next_in;  // Tape padding.
    if (state_.avail_in == 0) return false;
    int status = try_header();
    while (status == ISAL_END_INPUT && state_.avail_in < longest_stretch && read_more()) status = try_header();
    require(status);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return true;
  }

  std::unique_ptr<Stream> packed_;
  std::string name_, input_;
  inflate_state state_{};
};

class FilterStream final : public Decompressor {
 public:
  FilterStream(std::unique_ptr<Stream> packed, Packing packing, std::string name, bool is_lenient)
      : Decompressor(is_lenient), library_(std::move(name)) {
    archive* const handle = library_.handle();
    if (packing == Packing::bzip2) archive_read_support_filter_bzip2(handle);
    else archive_read_support_filter_xz(handle);
    archive_read_support_format_empty(handle);
    archive_read_support_format_raw(handle);
    library_.open(std::move(packed));
    ended_ = library_.next_entry() == nullptr;
    if (archive_filter_count(handle) < 2) library_.fail("its header is incomplete");
  }

  [[nodiscard]] std::uint64_t progress() const override { return library_.progress(); }

 private:
  std::size_t read_piece(char* out, std::size_t size) override {
    if (ended_) return 0;
    const std::size_t piece_size = library_.read(out, std::min(size, packed_block));
    // libarchive stops in silence at a second stream whose header is damaged.
    if (piece_size == 0 && !library_.has_used_all()) library_.fail("other data follows the compressed stream");
    return piece_size;
  }

  LibArchive library_;
  bool ended_ = false;
};

}  // namespace

bool is_compressed(PeekStream& stream) { return packing_of(stream) != Packing::none; }

std::unique_ptr<PeekStream> unpacked(std::unique_ptr<Stream> packed, const std::string& name, bool is_lenient) {
  auto stream = std::make_unique<PeekStream>(std::move(packed));
  for (int layers = 0; is_compressed(*stream); ++layers) {
    if (layers == most_layers) throw Failure(fmt::format("{}: is compressed more than eight times over", name));
    const Packing packing = packing_of(*stream);
    std::unique_ptr<Stream> inner;
    if (packing == Packing::gzip) inner = std::make_unique<GzipStream>(std::move(stream), name, is_lenient);
    else if (packing == Packing::zstd) inner = std::make_unique<ZstdStream>(std::move(stream), name, is_lenient);
    else inner = std::make_unique<FilterStream>(std::move(stream), packing, name, is_lenient);
    stream = std::make_unique<PeekStream>(std::move(inner));
  }
  return stream;
}

}  // namespace forkscan
