find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

# It links no HDF5, which could clash with h5py's.
nanobind_add_module(_core NB_STATIC STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS extension/batches.cpp extension/files.cpp
                    extension/h5py_file.cpp extension/module.cpp extension/stream.cpp extension/tables.cpp)
target_link_libraries(_core PRIVATE forkscan_explain forkscan_stream)
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${library} PRIVATE -w)
  endif()
endforeach()

if(SKBUILD)
  install(TARGETS _core DESTINATION forkscan)
  install(FILES _forkscan_command.py DESTINATION .)
else()
  # A package of links, so that PYTHONPATH=build/python works without installing.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/forkscan)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package}/bin)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/forkscan ${package}/bin/forkscan SYMBOLIC)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_forkscan_command.py ${package}/../_forkscan_command.py SYMBOLIC)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/forkscan forkscan/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/forkscan/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
