# A project of its own, which uses the installed forkscan as an engine would.
cmake_minimum_required(VERSION 3.20)
project(consumer CXX)
find_package(forkscan REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE forkscan::kernels)
