# cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(spv2gen_example NONE)
include(Spv2gen.cmake)

spv2gen_add_binary(saxpy SOURCES ../saxpy.spvasm DEVICES bmg)
spv2gen_add_binary(saxpy_fat SOURCES ../saxpy.spvasm DEVICES tgllp dg2 OPTIONS --exact-divide-sqrt)
