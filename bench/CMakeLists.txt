add_executable(one_pass one_pass.cpp)
target_link_libraries(one_pass PRIVATE forkscan_kernels)
if(NOT FORKSCAN_PIPELINE)
  return()
endif()

find_package(benchmark REQUIRED)

add_executable(stages baseline.cpp stages.cpp)
target_link_libraries(stages PRIVATE forkscan_run benchmark::benchmark)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # The baseline gets the instructions that an engine would use, so this program needs a CPU with AVX2.
  set_source_files_properties(baseline.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64-v3)
endif()

add_executable(solve solve.cpp)
target_link_libraries(solve PRIVATE example_search forkscan_formats)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(instructions instructions.cpp)
  target_link_libraries(instructions PRIVATE forkscan_run)
endif()
