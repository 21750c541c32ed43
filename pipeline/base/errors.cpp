#include "base/errors.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace forkscan {

BadRecord::BadRecord(const char* kind, std::string_view culprit)
    : std::runtime_error(culprit.empty() ? kind : fmt::format("{}: {}", kind, excerpt(culprit))), reason(kind) {}

void reject(const char* reason, std::string_view culprit) { throw BadRecord(reason, culprit); }

void fail_with_errno(std::string_view path, std::string_view action) {
  throw Failure(fmt::format("{}: cannot {}: {}", path, action, std::generic_category().message(errno)));
}

}  // namespace forkscan
