# Writes OUTPUT, which defines assets() of src/assets.hpp from FILES. The one outside ROOT is Chart.js, under any name.
cmake_minimum_required(VERSION 3.25)

foreach(file ${FILES})
    cmake_path(IS_PREFIX ROOT ${file} isOwn)
    if(isOwn)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${ROOT} OUTPUT_VARIABLE path)
    else()
        set(path lib/chart.min.js)
    endif()
    file(SHA1 ${file} digest)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${hex}")
    string(APPEND rows "    {\"/${path}\", \"${digest}\", \"${bytes}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"assets.hpp\"

using namespace std::string_view_literals;

std::span<const orchard::console::Asset> orchard::console::assets() {
    static constexpr Asset all[] = {
${rows}    };
    return all;
}
")
