#include "formats/table/arrow.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "chess/fen.hpp"
#include "formats/table/frame_cursor.hpp"
#include "formats/table/table_rows.hpp"

namespace forkscan {
namespace {

class ArrowTableReader final : public Reader {
 public:
  ArrowTableReader(Table table, Fetching fetching, std::uint64_t row_weight)
      : table_(std::move(table)), fetching_(std::move(fetching)), row_weight_(row_weight) {}

 private:
  [[nodiscard]] Slicer slicer(const Readable& source, Range range) const override {
    const std::uint64_t weight = row_weight_;
    auto frames = std::make_unique<FrameCursor>(fetching_, source.name, range.begin / weight, range.end / weight);
    return [&source, weight, cursor = std::move(frames)](Slice& slice) {
      const std::optional<RowsOfFrame> rows = cursor->next();
      if (!rows) return false;
      slice = {.source = &source,
               .offset = rows->begin * weight,
               .progress = source.seekable ? rows->end * weight : 0,
               .opened = std::make_shared<const RowsOfFrame>(*rows)};
      return true;
    };
  }

  void parse(const Slice& slice, ParsedRows& out) const override {
    const auto& [frame, begin, end] = *static_cast<const RowsOfFrame*>(slice.opened.get());
    const TableColumns& columns = table_.columns();
    TableRows rows(table_, out);
    Cells cells(columns.headings.size());
    std::deque<std::string> respellings;
    out.rows.reserve(columns.game ? 1 << 13 : end - begin);
    for (std::uint64_t row = begin; row < end; ++row) {
      frame->fill(cells, row, respellings);
      if (table_.has_search_lines() && begins_with_board(cells[*columns.fen])) rows.see_position(cells[*columns.fen]);
      out.attempt(row, [&] { rows.add(cells, row); });
    }
    rows.finish();
  }

  // To get there, the server must decode the rows before it in its row group. That is cheap once, but not for every
  // segment of a stream.
  [[nodiscard]] std::optional<std::uint64_t> align(const Readable& source, std::uint64_t offset) const override {
    const std::uint64_t row = offset / row_weight_;
    if (!fetching_.joining_column || row == 0) return row * row_weight_;
    // Wherever a slice begins, it ends between two positions.
    const std::optional<RowsOfFrame> rows = FrameCursor(fetching_, source.name, row, to_the_end).next();
    return rows ? rows->end * row_weight_ : source.size;
  }
  [[nodiscard]] std::optional<std::uint64_t> entry_point(const Readable& /*source*/,
                                                         std::uint64_t /*offset*/) const override {
    return std::nullopt;
  }

  Table table_;
  Fetching fetching_;
  std::uint64_t row_weight_;  // In offsets.
};

std::vector<std::size_t> all_up_to(std::size_t width) {
  return std::views::iota(0UZ, width) | std::ranges::to<std::vector>();
}

}  // namespace

TableStart::TableStart(std::shared_ptr<TableServer> server, const std::string& name, const ReadOptions& options)
    : server_(std::move(server)) {
  constexpr std::uint64_t asked_rows = 1000;
  TableServer::Answer answer =
      server_->ask(name, {{"ask", "describe"}, {"rows", asked_rows}, {"names", get_used_headings(options)}});
  answer.facts.at("headings").get_to(headings_);
  header.assign_range(headings_);
  if (const Json& all_rows = answer.facts.at("all_rows"); !all_rows.is_null()) all_rows_ = all_rows;
  own_facts_ = Json::parse(answer.facts.at("forkscan").get<std::string>(), nullptr, false);
  // A concept of forkscan's may be called "mate", and is no label.
  for (std::string_view& heading : header)
    if (own_facts_.contains("concepts") && own_facts_["concepts"].contains(heading) &&
        is_label_heading(folded(heading)))
      heading = "";
  std::vector<std::size_t> sampled_columns = answer.facts.at("sampled");
  frame_ = std::make_shared<const Frame>(std::move(answer), 0, std::move(sampled_columns));
  // As much as the head of a text file has, but enough rows to tell the columns of a wide table by.
  constexpr std::uint64_t least_rows = 100;
  for (std::uint64_t row = 0; row < frame_->end() && (row < least_rows || frame_->size_up_to(row) < head_size); ++row)
    frame_->fill(rows.emplace_back(header.size()), row, respellings_);
}

bool TableStart::holds_chess(const Head& head) const {
  const auto has_heading = [&](const std::string& choice) {
    return !choice.empty() && std::ranges::contains(header, folded(choice), folded);
  };
  if (rows.empty()) return false;
  if (fen_column() || has_heading(head.options.fen_column) || has_heading(head.options.game_column)) return true;
  return head.options.game_column.empty() && find_games(*this, head);
}

void TableStart::follow_own_convention(Head& head) const {
  if (!own_facts_.is_object()) return;
  head.convention = convention_named("forkscan");
  const Json unit = own_facts_.value("score_unit", Json()), scale = own_facts_.value("score_scale", Json());
  apply_stored_unit(unit.is_string() ? unit.get<std::string>() : "", scale.is_number() ? scale.get<double>() : 1, head);
}

std::uint64_t TableStart::size_in_offsets(std::uint64_t file_size) const {
  const std::uint64_t all = all_rows_.value_or(0);
  return all == 0 ? 0 : all * std::max<std::uint64_t>(file_size / all, 1);
}

ReaderPointer TableStart::open(const Readable& source, Head& head) const {
  follow_own_convention(head);
  Table table(find_columns(*this, fen_column(), find_games(*this, head), head), *this, false, head);
  Fetching fetching{.server = server_,
                    .columns = all_up_to(header.size()),
                    .row_size = 1,
                    .slice_size = table.slice_size(),
                    .joining_column = table.has_search_lines() ? table.columns().fen : std::nullopt};
  std::erase_if(fetching.columns, [&](std::size_t column) { return !table.columns().looks_at(column); });
  std::uint64_t size = 0;
  for (const Cells& cells : rows)
    for (const std::size_t column : fetching.columns) size += cells[column].size() + 1;
  fetching.row_size += size / rows.size();
  return std::make_shared<ArrowTableReader>(std::move(table), std::move(fetching),
                                            source.seekable ? source.size / all_rows_.value() : 1);
}

Slice TableStart::sample(const Readable& source) const {
  return {.source = &source, .opened = std::make_shared<const RowsOfFrame>(RowsOfFrame{frame_, 0, rows.size()})};
}

}  // namespace forkscan
