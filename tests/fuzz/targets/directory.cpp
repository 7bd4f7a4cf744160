// Input: a JSON directory or channel table, a JMSAdmin script or a .bindings file. What the importers write must load.

#include "fuzz.hpp"

#include <api/ccdt.hpp>
#include <api/text.hpp>

#include <orchard/jndi.hpp>
#include <orchard/jndi/tools.hpp>

#include <filesystem>
#include <fstream>

#include <unistd.h>

namespace orchard::fuzz {
namespace {

class ScratchFile {
public:
    ~ScratchFile() { ::unlink(path_.c_str()); }

    const std::string& holding(std::string_view text) const {
        std::ofstream(path_, std::ios::binary) << text;
        return path_;
    }

private:
    std::string path_ = std::filesystem::temp_directory_path() / ("orchard-fuzz-" + std::to_string(::getpid()));
};

/// A lookup follows `${file:...}`, which could name any file of the machine, also behind an escape or in UTF-16.
bool mayNameFile(std::string_view text) {
    return api::upperCased(text).find("FILE:") != std::string::npos || text.find("\\u") != std::string_view::npos ||
           text.find('\0') != std::string_view::npos;
}

void tryDirectory(const std::string& path, bool looksUp) try {
    jndi::InitialContext(path).listAll();
    if (looksUp) {
        jndi::showDirectory({path});
    }
} catch (const jms::JMSException&) {
    return;
}

void tryChannelTable(const std::string& path) try {
    api::chooseChannels(api::loadCcdt(path), "*");
} catch (const jms::JMSException&) {
    return;
}

} // namespace

void test(std::string_view input) {
    static const ScratchFile file;
    const std::string& path = file.holding(input);
    tryDirectory(path, !mayNameFile(input));
    tryChannelTable(path);
    std::string imported;
    try {
        imported = jndi::importDirectory(path).output;
    } catch (const jndi::ConfigurationException&) {
        return;
    }
    jndi::InitialContext(file.holding(imported)).listAll();
}

} // namespace orchard::fuzz
