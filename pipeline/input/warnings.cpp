#include "input/warnings.hpp"

#include <fmt/format.h>

namespace forkscan {

std::string located(const Source& source, const Fault& fault, std::optional<std::uint64_t> lines_before) {
  if (source.counts_rows) return fmt::format("{}: row {}: {}", source.name, fault.offset, fault.message);
  if (source.is_text() && lines_before)
    return fmt::format("{}:{}: {}", source.name, *lines_before + fault.line + 1, fault.message);
  return fmt::format("{}:{}: {} (at this byte offset)", source.name, fault.offset, fault.message);
}

void InputWarnings::of_unknown_file(const std::string& name) {
  if (strict_) throw Failure(fmt::format("{}: is in no known format", name));
  if (++unknown_files_ <= ParsedRows::reported_faults)
    warn_(fmt::format("{}: is in no known format, and is left out", name));
}

void InputWarnings::of_source(const Source& source) {
  for (const std::string& warning : source.warnings)
    if (++source_warnings_ <= ParsedRows::reported_faults) warn_(fmt::format("{}: {}", source.name, warning));
}

}  // namespace forkscan
