#include <api/log.hpp>

#include <api/guarded.hpp>
#include <api/text.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <pthread.h>

namespace orchard {
namespace {

using jms::LogLevel;

constexpr std::array levelNames{"off", "error", "warning", "info", "debug"};

struct LogTarget {
    jms::LogHandler handler;
    LogLevel level;
};

void printLine(LogLevel level, std::string_view line) {
    std::fprintf(stderr, "orchard: %s: %.*s\n", levelNames.at(static_cast<std::size_t>(level)),
                 static_cast<int>(line.size()), line.data());
}

LogLevel levelOfEnvironment() {
    const char* value = std::getenv("ORCHARD_LOG");
    const std::string_view name = api::trimmed(value != nullptr ? value : "");
    const auto* found =
        std::ranges::find_if(levelNames, [&](auto* each) { return api::equalsIgnoringCase(each, name); });
    if (found != levelNames.end()) {
        return static_cast<LogLevel>(found - levelNames.begin());
    }
    if (!name.empty()) {
        printLine(LogLevel::Error,
                  "ORCHARD_LOG is " + api::quote(name) + "; set it to off, error, warning, info or debug");
    }
    return LogLevel::Warning;
}

/// Null until it is first needed. It is never destroyed, since connections may outlive main().
api::Guarded<std::shared_ptr<const LogTarget>>& logTarget() {
    using Target = api::Guarded<std::shared_ptr<const LogTarget>>;
    static Target* const target = [] {
        // A child must not inherit it locked by a thread that it lacks.
        static thread_local std::optional<Target::Access> forking;
        const auto release = [] { forking.reset(); };
        pthread_atfork([] { forking.emplace(logTarget().lock()); }, release, release);
        return new Target;
    }();
    return *target;
}

std::shared_ptr<const LogTarget> currentLogTarget() {
    const auto target = logTarget().lock();
    if (!*target) {
        *target = std::make_shared<LogTarget>(LogTarget{printLine, levelOfEnvironment()});
    }
    return *target;
}

} // namespace

void jms::setLogHandler(LogHandler handler, LogLevel level) {
    std::shared_ptr<const LogTarget> other =
        handler ? std::make_shared<LogTarget>(LogTarget{std::move(handler), level}) : nullptr;
    logTarget().lock()->swap(other); // The former one is destroyed outside the lock.
}

void api::log(LogLevel level, std::string_view text) noexcept try {
    if (const std::shared_ptr<const LogTarget> target = currentLogTarget(); level <= target->level) {
        std::string line(text); // It may quote a program's or a peer's text, which must not start a line of its own.
        std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
        target->handler(level, line);
    }
} catch (...) {
    return; // There is nowhere left to report it.
}

void api::log(LogLevel level, const std::exception_ptr& failure) noexcept try {
    if (failure) {
        std::rethrow_exception(failure);
    }
} catch (const std::exception& error) {
    log(level, error.what());
}

} // namespace orchard
