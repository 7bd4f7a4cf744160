#include "statements.hpp"

#include <algorithm>
#include <array>

namespace orchard::core {
namespace {

constexpr std::array<std::string_view, 10> statedAttributes{"USERDATA", "REQONLY",  "SUBSCOPE", "PUBPRTY", "DESTCORL",
                                                            "_GROUPED", "PUBAPPID", "PUBACCT",  "EXPIRY",  "VARUSER"};

/// Where the statement is kept. It is blank for the default.
std::string recordOf(std::string_view attribute) {
    return "_STATED_" + std::string(attribute);
}

} // namespace

void recordStatements(Definition& wanted, bool withVarUser) {
    for (const std::string_view attribute : statedAttributes) {
        if (!wanted.is(attribute, builtInDefault(wanted.kind, attribute)) && (withVarUser || attribute != "VARUSER")) {
            wanted.set(recordOf(attribute), wanted.text(attribute));
        }
    }
}

void applyChangedStatements(Definition& subscription, const Definition& wanted, Millis now) {
    for (const std::string_view attribute : statedAttributes) {
        const std::string record = recordOf(attribute);
        const std::string_view stated = wanted.text(record);
        // Another user must not lock the owner's partners out, or itself.
        if (subscription.is(record, stated) ||
            (attribute == "VARUSER" && !subscription.is("SUBUSER", wanted.text("SUBUSER")))) {
            continue;
        }
        subscription.set(record, stated);
        subscription.set(attribute, wanted.text(attribute));
        if (attribute == "EXPIRY" && !stated.empty()) {
            // EXPIRY counts from creation, which would end an old subscription at once.
            const Millis age = std::max<Millis>(now - subscription.number("_CREATED"), 0);
            subscription.set(attribute, wanted.number(attribute) + (age + 99) / 100);
        }
    }
}

} // namespace orchard::core
