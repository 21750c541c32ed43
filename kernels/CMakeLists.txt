# No version here: xsimd's package file rejects any other major version than the one asked for.
find_package(xsimd REQUIRED)

# Narrowest first, so that the linker would keep the safest copy of a function that two of them share.
set(isas scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas sse2 avx2 avx512)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mtune=icelake-server
                   -mprefer-vector-width=512)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC would build each vector constant with a shuffle, where a load will do. With AVX-512 it would also lay out the
    # stack so that no vector on it has a short address.
    list(APPEND avx2_flags -mtune-ctrl=^inter_unit_moves_to_vec)
    list(APPEND avx512_flags -mtune-ctrl=^inter_unit_moves_to_vec,accumulate_outgoing_args)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND isas neon)
endif()

add_library(forkscan_kernels STATIC batch.cpp dispatch.cpp engine.cpp mate_threats.cpp proof.cpp search/question.cpp)
foreach(isa IN LISTS isas)
  target_sources(forkscan_kernels PRIVATE isa/${isa}.cpp)
  set_source_files_properties(isa/${isa}.cpp PROPERTIES COMPILE_OPTIONS "${${isa}_flags}")
endforeach()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  # Clang's `flatten` inlines only one level of calls.
  target_compile_options(forkscan_kernels PRIVATE "SHELL:-mllvm -inline-threshold=100000")
endif()
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  # With -Og, ThreadSanitizer checks every temporary vector, and the kernels run 20 times as slowly.
  target_compile_options(forkscan_kernels PRIVATE -O2)
endif()
set_target_properties(forkscan_kernels PROPERTIES EXPORT_NAME kernels UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_features(forkscan_kernels PUBLIC cxx_std_20)
target_include_directories(forkscan_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(forkscan_kernels SYSTEM PRIVATE $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
add_library(forkscan::kernels ALIAS forkscan_kernels)

add_subdirectory(c_api)

if(NOT SKBUILD)
  include(CMakePackageConfigHelpers)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/forkscan)
  # No release has broken the libraries' API, so find_package(forkscan 1.1) accepts 2.0 too.
  write_basic_package_version_file(forkscanConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS forkscan_kernels EXPORT forkscan)
  install(EXPORT forkscan NAMESPACE forkscan:: FILE forkscanConfig.cmake DESTINATION ${package_folder})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/forkscanConfigVersion.cmake DESTINATION ${package_folder})
  install(DIRECTORY include/forkscan TYPE INCLUDE)
endif()
