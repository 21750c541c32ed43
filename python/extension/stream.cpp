#include "stream.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "arrays.hpp"
#include "base/text.hpp"
#include "files.hpp"
#include "io/table_server.hpp"
#include "stream/batch_stream.hpp"

namespace forkscan {
namespace {

// Python waits by reading it. So Ctrl-C works, and a daemon thread is never ended within C++, which would abort.
class Doorbell {
 public:
  Doorbell() : descriptor_(eventfd(0, EFD_CLOEXEC)) {
    if (descriptor_ < 0) fail_with_errno("the stream", "start");
  }
  Doorbell(const Doorbell&) = delete;
  Doorbell& operator=(const Doorbell&) = delete;
  ~Doorbell() { ::close(descriptor_); }

  void ring() const { eventfd_write(descriptor_, 1); }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

struct SharedPlan {
  std::shared_ptr<const StreamPlan> plan;
};

// `own` holds the keywords that `extract` does not have.
void make_plan(SharedPlan* place, const std::vector<fs::path>& inputs, const Keywords& keywords, const nb::dict& own) {
  StreamOptions options{.inputs = {inputs.begin(), inputs.end()}};
  take_keywords(stream_keywords(options), keywords);
  const auto take = [&]<class Value>(const char* name, Value& value) { value = nb::cast<Value>(own[name]); };
  take("weights", options.weights);
  take("features", options.features);
  take("batch_size", options.batch_size);
  take("buffer_rows", options.buffer_rows);
  take("width", options.width);
  take("truncate", options.truncate);
  take("shuffle", options.shuffle);
  take("endless", options.endless);
  take("strict", options.strict);
  take("threads", options.threads);
  // It is asked about each file, and so lets Ctrl-C end a long survey.
  const DatasetOpener open_dataset = [open = h5py_dataset_opener()](const fs::path& path) {
    if (const nb::gil_scoped_acquire held; PyErr_CheckSignals() != 0) throw nb::python_error();
    return open(path);
  };
  new (place) SharedPlan{without_gil([&] { return std::make_shared<const StreamPlan>(options, open_dataset); })};
}

std::vector<std::string> all_printable(std::vector<std::string> messages) {
  for (std::string& message : messages) message = printable(message);
  return messages;
}

nb::tuple arrays_of(const Tensors& tensors) {
  const auto floats = [&](const Buffer& column) { return to_numpy(column, nb::dtype<float>(), {tensors.rows, 1}); };
  const auto table = [&](const Buffer& view) {
    return to_numpy(view, nb::dtype<std::int32_t>(), {tensors.rows, tensors.width});
  };
  return nb::make_tuple(floats(tensors.us), floats(tensors.them), table(tensors.white), table(tensors.black),
                        floats(tensors.outcome), floats(tensors.score),
                        to_numpy(tensors.piece_count, nb::dtype<std::int64_t>(), {tensors.rows}));
}

// One iteration of a stream. Its threads may need the GIL to read a dataset, so it must be given up to end them.
class StreamRun {
 public:
  StreamRun(const SharedPlan& shared, std::uint64_t epoch, std::size_t rank, std::size_t ranks,
            const std::optional<std::string>& place) {
    StreamStart start{epoch, {rank, ranks}};
    try {
      if (place) start.place = nlohmann::json::parse(*place).get<StreamPlace>();
    } catch (const Json::exception& error) {
      throw UsageError(fmt::format("state is damaged: {}", error.what()));
    }
    stream_ = std::make_unique<BatchStream>(shared.plan, start, [bell = bell_] { bell->ring(); });
  }
  StreamRun(const StreamRun&) = delete;
  StreamRun& operator=(const StreamRun&) = delete;
  ~StreamRun() {
    if (!close(0)) std::ignore = stopping_.release();
  }

  // Whether its threads have ended within so long.
  bool close(double seconds) {
    std::unique_ptr<BatchStream> stream = std::move(stream_ ? stream_ : stopping_);
    // A forked process has the stream's memory, but not its threads.
    if (getpid() != process_) std::ignore = stream.release();
    if (!stream) return true;
    without_gil([&] {
      if (stream->stop(std::chrono::duration<double>(seconds))) stream.reset();
    });
    stopping_ = std::move(stream);
    return !stopping_;
  }

  [[nodiscard]] int doorbell() const { return bell_->descriptor(); }
  [[nodiscard]] bool is_open() const { return stream_ != nullptr; }
  [[nodiscard]] bool has_ended() const { return !stream_ || stream_->has_ended(); }

  // The arrays, the place after them, and how many rows were cut.
  std::optional<nb::tuple> poll() {
    if (getpid() != process_) throw UsageError("a stream's iterator does not work in a forked process; make one there");
    const std::optional<StreamBatch> batch = stream_ ? stream_->poll() : std::nullopt;
    if (!batch) return std::nullopt;
    return nb::make_tuple(arrays_of(batch->tensors), nlohmann::json(batch->after).dump(), batch->truncated);
  }

  // Rows read, rows dropped and records skipped and notes by reason, bad records and warnings.
  nb::tuple take_report() {
    const StreamReport report = stream_ && getpid() == process_ ? stream_->take_report() : StreamReport();
    nb::dict warnings;
    for (const auto& [kind, message] : report.warnings) warnings[std::string(kind).c_str()] = printable(message);
    return nb::make_tuple(json_text({{"read", total(report.tally.read)},
                                     {"dropped", report.tally.dropped},
                                     {"skipped", report.tally.skipped},
                                     {"notes", report.tally.notes}}),
                          all_printable(report.bad_records), warnings);
  }

 private:
  pid_t process_ = getpid();
  std::shared_ptr<const Doorbell> bell_ = std::make_shared<Doorbell>();
  std::unique_ptr<BatchStream> stream_, stopping_;  // At most one is set.
};

}  // namespace

void bind_stream(nb::module_& core) {
  core.def("configure_table_server", TableServer::configure);
  nb::class_<SharedPlan>(core, "StreamPlan")
      .def("__init__", make_plan)
      .def("settings", [](const SharedPlan& shared) { return json_text(shared.plan->settings()); })
      .def("warnings", [](const SharedPlan& shared) { return all_printable(shared.plan->warnings); })
      .def("width", [](const SharedPlan& shared) { return shared.plan->options.width; })
      .def("has_pipe", [](const SharedPlan& shared) { return shared.plan->has_pipe(); });
  nb::class_<StreamRun>(core, "StreamRun")
      .def(nb::init<const SharedPlan&, std::uint64_t, std::size_t, std::size_t, const std::optional<std::string>&>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("close", &StreamRun::close)
      .def("doorbell", &StreamRun::doorbell)
      .def("is_open", &StreamRun::is_open)
      .def("has_ended", &StreamRun::has_ended)
      .def("poll", &StreamRun::poll)
      .def("take_report", &StreamRun::take_report);
}

}  // namespace forkscan
