// Writes one forkscan file from packed chunks.
#pragma once

#include <memory>

#include "base/staged_file.hpp"
#include "dataset/header.hpp"
#include "store/chunks.hpp"
#include "store/placed_chunks.hpp"

namespace forkscan {

class FileWriter {
 public:
  // Nothing appears under `path` until publish().
  FileWriter(const fs::path& path, const Schema& schema, bool compressed);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter();

  // Each column's chunks come in order. Now and then this gives those that it has collected their addresses, and
  // returns them, so that the caller can store them while another thread adds more. Otherwise it returns null.
  std::shared_ptr<PlacedChunks> add(std::vector<Chunk> chunks);
  // Stores all chunks that are not yet stored, marks the file complete and closes it. Returns where it lies for now.
  const fs::path& finish(const Header& header);
  void publish() { staged_.publish(); }

 private:
  class Open;

  std::shared_ptr<PlacedChunks> place_collected();

  StagedFile staged_;
  std::unique_ptr<Open> open_;
  std::vector<Chunk> collected_;
  std::size_t collected_bytes_ = 0;
  std::vector<std::shared_ptr<PlacedChunks>> handed_out_;
};

}  // namespace forkscan
