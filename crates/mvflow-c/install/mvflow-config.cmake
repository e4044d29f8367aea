# Gives mvflow::mvflow, the shared library, and mvflow::static.
if(NOT TARGET mvflow::mvflow)
    get_filename_component(_mvflow_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    add_library(mvflow::mvflow SHARED IMPORTED)
    add_library(mvflow::static STATIC IMPORTED)
    set_target_properties(mvflow::mvflow mvflow::static PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${_mvflow_prefix}/include")
    set_target_properties(mvflow::mvflow PROPERTIES IMPORTED_LOCATION "${_mvflow_prefix}/lib/@SHARED@")
    set_target_properties(mvflow::static PROPERTIES
        IMPORTED_LOCATION "${_mvflow_prefix}/lib/libmvflow.a"
        INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")
    unset(_mvflow_prefix)
endif()
