# Stops the configuration if the C++ compiler or its standard library is too old.
block()
  set(min_version_GNU 16)
  set(min_version_Clang 22)
  if(CMAKE_CROSSCOMPILING)
    set(min_version_GNU 15) # conda-forge's newest cross compiler for AArch64.
  endif()

  set(compiler "${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION})")
  set(hint "install GCC 16 (conda install -c conda-forge gcc=16 gxx=16 binutils) and use a new build directory")
  # CMake does not wrap a message that starts with a space.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${min_version_${CMAKE_CXX_COMPILER_ID}}")
    message(FATAL_ERROR " forkscan needs GCC 16 or Clang 22, not ${compiler}: ${hint}")
  endif()

  # Other compilers use the system's libstdc++, which can be older than they are.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(__cpp_lib_containers_ranges version FORKSCAN_HAS_CXX23_LIBRARY)
    if(NOT FORKSCAN_HAS_CXX23_LIBRARY)
      message(FATAL_ERROR " forkscan needs GCC 16's libstdc++, and ${compiler} finds an older one: ${hint}")
    endif()
  endif()
endblock()
