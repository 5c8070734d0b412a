add_library(ledge_framing STATIC ledge_framing.c)
target_include_directories(ledge_framing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
