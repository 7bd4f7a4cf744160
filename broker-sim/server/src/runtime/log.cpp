#include "server/server.hpp"

#include <QDateTime>

#include <cstdio>

namespace orchard::server {

core::Log logToStandardError(core::Severity least) {
    return [least](core::Severity severity, const std::string& text) {
        if (severity < least) {
            return;
        }
        constexpr std::array labels{" info    ", " warning ", " error   "};
        std::string line = QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString() +
                           labels.at(static_cast<std::size_t>(severity));
        const bool isText = wire::isValidUtf8(text);
        for (const char character : text) {
            const auto byte = static_cast<unsigned char>(character);
            if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !isText)) {
                line += "\\x" + wire::toHex({&character, 1});
            } else {
                line += character;
            }
        }
        line += '\n';
        std::fwrite(line.data(), 1, line.size(), stderr);
    };
}

} // namespace orchard::server
