#include "support/temporary_folder.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace orchard::test {

TemporaryFolder::TemporaryFolder() : path_{std::filesystem::temp_directory_path() / "orchard-test-XXXXXX"} {
    if (::mkdtemp(path_.data()) == nullptr) {
        throw std::system_error{errno, std::generic_category(), "cannot create " + path_};
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories(std::filesystem::path{path(name)}.parent_path());
    if (!(std::ofstream{path(name), std::ios::binary} << content << std::flush)) {
        throw std::runtime_error{"cannot write " + path(name)};
    }
    return path(name);
}

} // namespace orchard::test
