#include "password.hpp"

#include "exit.hpp"

#include <api/text.hpp>
#include <api/text_file.hpp>
#include <net/socket.hpp>

#include <openssl/evp.h>

#include <array>
#include <cstdlib>
#include <fcntl.h>

namespace orchard::cli {
namespace {

std::string prompt(const std::string& user) {
    // Without a terminal OpenSSL would read standard input, which holds the user's messages.
    if (!net::Descriptor{::open("/dev/tty", O_RDWR | O_CLOEXEC)}) {
        throw UsageError{"there is no terminal to ask for the password of " + api::quote(user) +
                         "; set ORCHARD_PASSWORD or give --password-file"};
    }
    std::array<char, 1024> typed{};
    const std::string question = "Password for " + user + ": ";
    if (EVP_read_pw_string(typed.data(), static_cast<int>(typed.size()) - 1, question.c_str(), 0) != 0) {
        throw std::runtime_error{"no password was typed"};
    }
    return typed.data();
}

} // namespace

std::string obtainPassword(const std::string& user, const std::string& file) {
    if (!file.empty()) {
        const std::string text = api::readTextFile(file).text;
        return text.substr(0, text.find_first_of("\r\n"));
    }
    const char* variable = std::getenv("ORCHARD_PASSWORD");
    return variable != nullptr ? variable : prompt(user);
}

} // namespace orchard::cli
