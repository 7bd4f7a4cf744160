#include "password.hpp"

#include "exit.hpp"

#include <api/text.hpp>
#include <api/text_file.hpp>
#include <net/socket.hpp>

#include <openssl/evp.h>

#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <iostream>
#include <unistd.h>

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

std::string obtainNewPassword() {
    // Longer than a password may be, so that one that is too long is refused and not cut short.
    std::array<char, 2048> typed{};
    if (isatty(STDIN_FILENO) == 0) {
        std::cin.get(typed.data(), typed.size());
    } else if (EVP_read_pw_string(typed.data(), static_cast<int>(typed.size()) - 1, "New password: ", 1) != 0) {
        throw std::runtime_error{"the same password was not typed twice"};
    }
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string_view line = typed.data();
    if (static_cast<std::size_t>(std::cin.gcount()) > line.size()) {
        throw std::runtime_error{"the password has a zero byte; save it as UTF-8"};
    }
    line.remove_prefix(line.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    return std::string(line.substr(0, line.find('\r')));
}

} // namespace orchard::cli
