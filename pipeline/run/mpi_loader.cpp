#include "run/mpi_loader.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "base/file.hpp"

namespace forkscan {
namespace {

// dlopen() would map the missing pages of a cut library, and crash. The table of sections is the last thing in one.
bool is_cut_library(const fs::path& path) {
  const std::string bytes = read_file(path);
  if (bytes.size() < sizeof(Elf64_Ehdr) || !bytes.starts_with(ELFMAG)) return false;
  const auto header = load_little<Elf64_Ehdr>(bytes, 0);
  return bytes.size() < header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize;
}

LoadedMpi load_plugin(const fs::path& path) {
  if (is_cut_library(path)) throw Failure(fmt::format("{} is cut", path.string()));
  // Open MPI's own plugins need its symbols to be global.
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw Failure(fmt::format("{} does not load ({})", path.string(), dlerror()));
  const auto* const plugin = static_cast<const MpiPlugin*>(dlsym(library, mpi_plugin_symbol));
  if (plugin == nullptr || !(plugin->start && plugin->gather_sizes && plugin->gather_bytes && plugin->finish))
    throw Failure(fmt::format("{} is not forkscan's MPI plugin", path.string()));
  const bool is_open_mpi = dlsym(library, "ompi_mpi_comm_world") != nullptr;
  return {plugin, is_open_mpi ? Launcher::Protocol::open_mpi : Launcher::Protocol::mpich};
}

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path installed_plugin_folder() { return (program_folder() / FORKSCAN_PLUGIN_FOLDER).lexically_normal(); }

}  // namespace

std::optional<fs::path> script_that_adds_mpi() {
  const fs::path script = installed_plugin_folder() / "mpi/add";
  return fs::exists(script) ? std::optional(script) : std::nullopt;
}

LoadedMpi load_mpi() {
  for (const fs::path& folder : {program_folder(), installed_plugin_folder()})
    if (const fs::path path = folder / "libforkscan_mpi.so"; fs::exists(path)) return load_plugin(path);
  if (const std::optional<fs::path> script = script_that_adds_mpi())
    throw Failure(fmt::format("this build has no MPI support until you run {}", script->string()));
  throw Failure("this build has no MPI support");
}

}  // namespace forkscan
