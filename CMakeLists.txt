cmake_minimum_required(VERSION 3.20)
# C is here for FindHDF5.
project(forkscan VERSION 1.0.0 DESCRIPTION "Batch evaluator for chess double attacks" LANGUAGES C CXX)

option(FORKSCAN_PIPELINE "Build the program. Off, only the kernels are built, which need xsimd alone." ON)
option(FORKSCAN_MPI "Support mpirun, where MPI is found" ON)
option(FORKSCAN_STATIC_HDF5 "Link HDF5 statically where that works, so that the program starts sooner" ON)
option(FORKSCAN_PYTHON "Build the Python extension" OFF)
option(FORKSCAN_TESTS "Build the tests" OFF)
option(FORKSCAN_FUZZER "With the tests, build the libFuzzer program. scripts/fuzz does that." OFF)
option(FORKSCAN_BENCHMARKS "Build the programs in bench/" OFF)
option(FORKSCAN_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Most of a file's build time goes into its headers, so each library is compiled as one file.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each library as one file")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include(GNUInstallDirs)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition
                    $<$<BOOL:${FORKSCAN_WERROR}>:-Werror>)

# GCC 12 sees overlapping copies inside std::string that are not there.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

add_subdirectory(kernels)
if(FORKSCAN_PIPELINE)
  add_subdirectory(pipeline)
endif()
if(FORKSCAN_PYTHON)
  add_subdirectory(python)
endif()
if(FORKSCAN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FORKSCAN_BENCHMARKS)
  add_subdirectory(bench)
endif()
