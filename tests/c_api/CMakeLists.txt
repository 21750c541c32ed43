# A project in C alone, which uses the installed libraries through their CMake targets.
cmake_minimum_required(VERSION 4.4)
project(c_consumer C)
find_package(forkscan 1.1 REQUIRED) # As the manual of release 1.1 shows it.
foreach(kind static shared)
  add_executable(${kind} main.c)
  target_link_libraries(${kind} PRIVATE forkscan::c_${kind})
endforeach()
