#pragma once

#include "admin/lexer.hpp"
#include "admin/vocabulary.hpp"

namespace orchard::admin {

/// Whether the word is one of the blank-separated keywords.
bool isKeywordOf(std::string_view keywords, std::string_view word);

/// The parameter's value in the canonical form of core::Definition. Throws SyntaxError.
std::string canonicalValue(const Parameter& parameter, const core::Domain& domain);

/// " Did you mean X?" if a candidate is near enough, else empty.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// A final `*` in the pattern stands for any ending.
bool matchesGeneric(std::string_view pattern, std::string_view name);

} // namespace orchard::admin
