#pragma once

#include <admin/reply.hpp>

namespace orchard::cli {

/// What came of a command, as one line of JSON without its newline.
std::string toJson(std::string_view command, std::size_t line, const admin::Reply& reply);

} // namespace orchard::cli
