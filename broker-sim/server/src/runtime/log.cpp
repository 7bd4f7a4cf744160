#include "server/server.hpp"

#include <QDateTime>
#include <nlohmann/json.hpp>

#include <cstdio>

namespace orchard::server {
namespace {

constexpr std::array<std::string_view, 3> levelNames{"info", "warning", "error"};

/// How many bytes at the front could end a line or steer a terminal: C0, DEL, C1, and Unicode's two separators.
std::size_t controlLength(std::string_view text, bool isUtf8) {
    const auto byte = static_cast<unsigned char>(text.front());
    if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !isUtf8)) {
        return 1;
    }
    if (byte == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0) {
        return 2;
    }
    return text.starts_with("\u2028") || text.starts_with("\u2029") ? 3 : 0;
}

std::string escaped(std::string_view text) {
    const bool isUtf8 = wire::isValidUtf8(text);
    std::string safe;
    while (!text.empty()) {
        const std::size_t length = controlLength(text, isUtf8);
        for (const char& byte : text.substr(0, length)) {
            safe += "\\x" + wire::toHex({&byte, 1});
        }
        if (length == 0) {
            safe += text.front();
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

std::string lineOf(LogFormat format, std::string_view level, const std::string& text) {
    const std::string time = QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
    if (format == LogFormat::Json) {
        const nlohmann::json entry{{"time", time}, {"level", level}, {"message", text}};
        return entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    return fmt::format("{} {:8}{}", time, level, text);
}

} // namespace

core::Log logToStandardError(core::Severity least, LogFormat format) {
    return [least, format](core::Severity severity, const std::string& text) {
        if (severity >= least) {
            const std::string_view level = levelNames.at(static_cast<std::size_t>(severity));
            const std::string line = lineOf(format, level, escaped(text)) + '\n';
            std::fwrite(line.data(), 1, line.size(), stderr);
        }
    };
}

} // namespace orchard::server
