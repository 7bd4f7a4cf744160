#include "client/definition.hpp"

#include "mapping/addresses.hpp"
#include "transport/engine.hpp"

#include <fmt/core.h>
#include <match/selector.hpp>

namespace orchard::amqp {
namespace {

/// One of Apache's filters, which the JMS mapping uses. A broker may describe it by its number or by its name.
struct Filter {
    std::string_view key;
    std::uint64_t number;
    std::string_view name;
};

constexpr Filter noLocalFilter{"no-local", 0x0000468C00000003, "apache.org:no-local-filter:list"};
constexpr Filter selectorFilter{"jms-selector", 0x0000468C00000004, "apache.org:selector-filter:string"};

void put(pn_data_t* filters, const Filter& filter, std::string_view value) {
    pn_data_put_symbol(filters, bytesOf(filter.key));
    pn_data_put_described(filters);
    pn_data_enter(filters);
    pn_data_put_ulong(filters, filter.number);
    pn_data_put_string(filters, bytesOf(value));
    pn_data_exit(filters);
}

bool isAt(pn_data_t* descriptor, const Filter& filter) {
    return pn_data_get_ulong(descriptor) == filter.number || viewOf(pn_data_get_symbol(descriptor)) == filter.name;
}

} // namespace

Definition Definition::of(pn_terminus_t* source) {
    const char* address = pn_terminus_get_address(source);
    Definition definition{.address = address != nullptr ? address : ""};
    pn_data_t* filters = pn_terminus_filter(source);
    pn_data_rewind(filters);
    if (!pn_data_next(filters) || !pn_data_enter(filters)) {
        return definition;
    }
    while (pn_data_next(filters)) {
        if (!pn_data_is_described(filters)) { // A key.
            continue;
        }
        pn_data_enter(filters);
        pn_data_next(filters);
        definition.noLocal = definition.noLocal || isAt(filters, noLocalFilter);
        if (isAt(filters, selectorFilter) && pn_data_next(filters)) {
            definition.selector = viewOf(pn_data_get_string(filters));
        }
        pn_data_exit(filters);
    }
    return definition;
}

void Definition::describeFilters(pn_terminus_t* source) const {
    if (selector.empty() && !noLocal) {
        return;
    }
    pn_data_t* filters = pn_terminus_filter(source);
    pn_data_put_map(filters);
    pn_data_enter(filters);
    if (noLocal) {
        put(filters, noLocalFilter, "NoLocalFilter{}");
    }
    if (!selector.empty()) {
        put(filters, selectorFilter, selector);
    }
    pn_data_exit(filters);
}

bool Definition::hasSelectorOf(const Definition& wanted) const try {
    const std::string own = match::normalSelector(selector), other = match::normalSelector(wanted.selector);
    // Beside noLocal, Orchard writes a selector in brackets, and other clients do not.
    return own == other || (wanted.noLocal && "( " + own + " )" == other);
} catch (const match::SelectorError&) {
    return false; // The broker's grammar has more than JMS's.
}

std::string Definition::summary() const {
    return fmt::format("{}, selector '{}'{}", address.empty() ? "another topic" : "topic '" + patternOf(address) + "'",
                       selector, noLocal ? ", noLocal" : "");
}

} // namespace orchard::amqp
