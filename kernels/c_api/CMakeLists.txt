# libforkscan.a and libforkscan.so. Each holds the objects of the C API and of the kernels, which are compiled once.
add_library(forkscan_c_objects OBJECT EXCLUDE_FROM_ALL boards.cpp calls.cpp)
target_link_libraries(forkscan_c_objects PRIVATE forkscan_kernels)
target_include_directories(forkscan_c_objects SYSTEM PRIVATE $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(forkscan_c_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(forkscan_c_${kind} ${type} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:forkscan_c_objects>
              $<TARGET_OBJECTS:forkscan_kernels>)
  add_dependencies(forkscan_c_${kind} forkscan_kernels)
  set_target_properties(forkscan_c_${kind} PROPERTIES OUTPUT_NAME forkscan EXPORT_NAME c_${kind} LINKER_LANGUAGE CXX)
  target_include_directories(forkscan_c_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  add_library(forkscan::c_${kind} ALIAS forkscan_c_${kind})
endforeach()

# What the C++ compiler links by itself and the C compiler does not, as a rule stdc++ and m.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|c\\+\\+abi|m)$")
list(REMOVE_DUPLICATES cxx_runtime)
foreach(library IN LISTS cxx_runtime)
  target_link_libraries(forkscan_c_static INTERFACE $<$<NOT:$<LINK_LANGUAGE:CXX>>:${library}>)
endforeach()

# The SONAME's number changes only if a program built against an older forkscan.h would break.
set_target_properties(forkscan_c_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
if(APPLE)
  target_link_options(forkscan_c_shared PRIVATE LINKER:-exported_symbol,_forkscan_*)
else()
  target_link_options(forkscan_c_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(forkscan_c_shared PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

if(NOT SKBUILD)
  set_target_properties(forkscan_c_static forkscan_c_shared PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(TARGETS forkscan_c_static forkscan_c_shared EXPORT forkscan)

  file(RELATIVE_PATH way_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN cxx_runtime " -l" private_libraries)
  configure_file(forkscan.pc.in forkscan.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/forkscan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
