#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

/// Include this once in each target, and define fuzz::test(). Any exception that leaves it is a finding.
namespace orchard::fuzz {

void test(std::string_view input);

inline void require(bool condition, std::string_view promise) {
    if (!condition) {
        std::cerr << "broken promise: " << promise << '\n';
        std::abort();
    }
}

/// Takes the text up to the next newline off the front of `input`.
inline std::string_view takeLine(std::string_view& input) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    return line;
}

} // namespace orchard::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    orchard::fuzz::test({reinterpret_cast<const char*>(data), size});
    return 0;
}
