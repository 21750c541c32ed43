# Debian ships GoogleTest's sources, which a cross build needs.
set(FORKSCAN_GOOGLETEST_SOURCE "" CACHE PATH "Build GoogleTest from this folder")
if(FORKSCAN_GOOGLETEST_SOURCE)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(${FORKSCAN_GOOGLETEST_SOURCE} googletest)
  target_compile_options(gtest PRIVATE -O0)
else()
  find_package(GTest REQUIRED)
endif()

add_library(reference STATIC reference/features.cpp reference/proof.cpp reference/rules.cpp)
target_include_directories(reference PUBLIC .)
target_link_libraries(reference PUBLIC forkscan_kernels)

function(add_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE reference GTest::gtest_main ${ARGN})
  target_compile_options(${name} PRIVATE -Og) # Optimising the assertions takes longer than running them.
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_tests(kernel_tests kernels forkscan::c_static)
if(FORKSCAN_PIPELINE)
  find_package(ZLIB REQUIRED) # The judge of our deflate streams. The program does not use it.
  add_library(fuzz_targets STATIC fuzz/targets.cpp fuzz/deflate_laws.cpp)
  target_include_directories(fuzz_targets PUBLIC .)
  target_link_libraries(fuzz_targets PUBLIC forkscan_run forkscan_explain PRIVATE ZLIB::ZLIB)
  # Every build compiles it, so that it stays sound.
  add_library(fuzz_entry OBJECT fuzz/main.cpp)
  target_link_libraries(fuzz_entry PUBLIC fuzz_targets)

  add_tests(pipeline_tests pipeline fuzz_targets forkscan_stream forkscan_report example_search)
  target_compile_definitions(pipeline_tests PRIVATE FORKSCAN_SOURCE="${PROJECT_SOURCE_DIR}")
endif()

if(FORKSCAN_FUZZER)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry -fsanitize=fuzzer)
  # The kernels hardly branch on the input, so tracing them would only cost time.
  foreach(library forkscan_base forkscan_chess forkscan_explain forkscan_shard forkscan_io forkscan_formats forkscan_input
                  forkscan_packing)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
