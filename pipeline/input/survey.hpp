// All the sources of a run, with their numbers and sizes. Every part of a run must know those, yet should open only the
// inputs that it reads. So a source may be known without being open, in two ways:
//
// - From notes. The first process of a run hands on what it has found in the inputs that it opened.
// - By name. Where many files share an extension and the first is one plain source, the others are taken to be so too.
#pragma once

#include "base/json.hpp"
#include "input/finder.hpp"
#include "io/table_server.hpp"

namespace forkscan {

// Some successive sources.
struct SourceSpan {
  std::size_t begin = 0, end = 0;
};

class Survey {
 public:
  struct Shortcuts {
    bool by_name = false;
    const Json* notes = nullptr;  // Of a survey with the same options. A file that has changed since is opened.
  };

  // Throws Failure for a path that holds no source, and as find_contents() does.
  Survey(const std::vector<std::string>& inputs, ReadOptions options, DatasetOpener open_dataset,
         const fs::path& output, Shortcuts shortcuts);

  [[nodiscard]] const SourceList& list() const { return list_; }
  [[nodiscard]] SourceSpan all() const { return {0, list_.sources.size()}; }
  [[nodiscard]] Json notes() const;

  // Gives them their readers. One that was taken by its name, and is of no known format, keeps its number and gets
  // none.
  void open(SourceSpan sources);
  // Throws Failure, naming a file of theirs that has changed since it was listed.
  void require_unchanged(SourceSpan sources) const;

 private:
  struct Entry {
    ListedInput listed;
    SourceSpan sources;
    std::vector<std::string> unknown_files;
    bool is_taken_by_name = false;
  };

  [[nodiscard]] Contents look_into(const ListedInput& listed, const std::set<std::string>* wanted = nullptr) const;
  void add(ListedInput listed, Contents contents, bool is_taken_by_name);
  void open_in(const Entry& entry, SourceSpan sources);
  [[nodiscard]] std::span<const Entry> entries_of(SourceSpan sources) const;

  ReadOptions options_;
  DatasetOpener open_dataset_;
  Archives archives_;
  std::shared_ptr<TableServer> table_server_ = TableServer::shared();  // So that one serves all its tables.
  std::vector<Entry> entries_;
  SourceList list_;
};

// A survey without shortcuts, in which every source is open.
SourceList find_sources(const std::vector<std::string>& inputs, const ReadOptions& options,
                        const DatasetOpener& open_dataset = {});

}  // namespace forkscan
