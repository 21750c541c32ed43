// An output's name can promise another format than the job writes.
#pragma once

#include <string>
#include <string_view>

namespace forkscan {

inline constexpr std::string_view table_advice =
    "extract to a .h5 file, and then run python -m forkscan.table DATASET.h5 TABLE.parquet (or TABLE.csv)";

// `written` is "hdf5" or the name of an input format. Throws UsageError where the name is surely meant, and else warns.
void check_output_name(const std::string& output, std::string_view written, bool warns);

}  // namespace forkscan
