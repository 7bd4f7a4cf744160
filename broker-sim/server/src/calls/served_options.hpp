#pragma once

#include <cstdint>

/// An option that is unknown or not served could change which messages a program gets, so it is never ignored.
/// Each function throws core::Refusal, which names the option.
namespace orchard::server {

void requireServedOpen(std::int32_t options);
void requireServedSubscribe(std::int32_t options);
void requireServedPut(std::int32_t options);
void requireServedGet(std::int32_t options, std::int32_t matchOptions);

} // namespace orchard::server
