# A project of its own, which has forkscan's sources in a folder. Configuring fails if a setting of forkscan's leaks.
cmake_minimum_required(VERSION 3.20)
project(parent C CXX)

function(list_cache out)
  get_cmake_property(names CACHE_VARIABLES)
  # forkscan may have variables under its own name, and may look for xsimd.
  list(FILTER names EXCLUDE REGEX "^(FORKSCAN_|forkscan_|xsimd_DIR$)")
  set(entries "")
  foreach(name IN LISTS names)
    list(APPEND entries "${name}=$CACHE{${name}}")
  endforeach()
  set(${out} ${entries} PARENT_SCOPE)
endfunction()

list_cache(before)
add_subdirectory(../.. forkscan)
list_cache(changed)
list(REMOVE_ITEM changed ${before})
if(changed)
  list(JOIN changed "\n  " lines)
  message(FATAL_ERROR "forkscan has changed the cache:\n  ${lines}")
endif()

add_executable(in_cpp ../consumer/main.cpp)
target_link_libraries(in_cpp PRIVATE forkscan::kernels)
add_executable(in_c ../c_api/main.c)
target_link_libraries(in_c PRIVATE forkscan::c_static)
