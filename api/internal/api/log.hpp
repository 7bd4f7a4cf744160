#pragma once

#include <orchard/jms/log.hpp>

#include <exception>

namespace orchard::api {

using jms::LogLevel;

/// Safe from any thread, under any lock.
void log(LogLevel level, std::string_view text) noexcept;
/// Logs nothing for a null failure.
void log(LogLevel level, const std::exception_ptr& failure) noexcept;

} // namespace orchard::api
