#pragma once

#include <proton/terminus.h>

#include <string>

namespace orchard::amqp {

/// Which messages a consumer or subscription gets, in the broker's terms.
struct Definition {
    /// Empty where the broker does not tell.
    std::string address;
    std::string selector;
    bool noLocal = false;

    static Definition of(pn_terminus_t* source);
    /// Writes the selector and noLocal.
    void describeFilters(pn_terminus_t* source) const;
    /// Spacing and the case of keywords make no difference.
    bool hasSelectorOf(const Definition& wanted) const;
    /// Describes a subscription in an error's text.
    std::string summary() const;
};

} // namespace orchard::amqp
