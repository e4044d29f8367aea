# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(mvflow_examples C CXX)

find_package(mvflow 0.1 REQUIRED)

add_executable(lookahead lookahead.c)
target_link_libraries(lookahead mvflow::static)

add_executable(stereo stereo.cpp)
target_compile_features(stereo PRIVATE cxx_std_17)
target_link_libraries(stereo mvflow::mvflow)
