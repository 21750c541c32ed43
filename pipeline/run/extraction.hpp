// One process's share of an `extract`.
#pragma once

#include "run/extract.hpp"
#include "run/intake.hpp"
#include "shard/workspace.hpp"

namespace forkscan {

class Extraction {
 public:
  // Surveys the inputs, and enters the folder if there is a `claim`. Of a team, only the first reports progress.
  Extraction(ExtractOptions options, std::optional<Workspace::Claim> claim);

  void run();
  // Writes the manifest, if the folder's other parts are done too.
  void try_to_complete();
  // Throws Failure unless the folder's other parts are taken in good time.
  void require_other_parts_claimed();

  [[nodiscard]] std::size_t parts_left() const { return summary_.parts_left; }
  [[nodiscard]] Summary summary() const;

 private:
  [[nodiscard]] Survey::Shortcuts shortcuts_for(Workspace::Claim claim) const;
  void enter_folder(Workspace::Claim claim);
  [[nodiscard]] FlowPlan plan(std::vector<Assignment> assignments);
  const fs::path& finish(FileWriter& writer, Header& header, std::size_t unknown_files);
  void write_one_file();
  void write_part(std::size_t part);
  [[nodiscard]] const SourceList& inputs() const { return intake_->inputs(); }

  ExtractOptions options_;
  std::string given_options_;  // As JSON, before the inputs have added to them.
  bool is_first_, takes_inputs_by_name_ = false;
  std::optional<Workspace> workspace_;
  std::optional<Intake> intake_;
  Summary summary_;
};

}  // namespace forkscan
