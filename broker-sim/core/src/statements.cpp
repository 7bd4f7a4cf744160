#include "statements.hpp"

#include "core/message.hpp"
#include "match/selector.hpp"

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

/// The hashes in one of the subscription's short lists, oldest first.
std::vector<std::int64_t> listIn(const Definition& subscription, std::string_view attribute) {
    std::vector<std::int64_t> list;
    for (wire::Reader reader(subscription.text(attribute), wire::ByteOrder::Little); !reader.rest().empty();) {
        list.push_back(reader.int64());
    }
    return list;
}

void addToList(Definition& subscription, std::string_view attribute, std::int64_t hash) {
    constexpr std::size_t mostKept = 16;
    if (std::ranges::count(listIn(subscription, attribute), hash) > 0) {
        return;
    }
    std::string bytes(subscription.text(attribute));
    wire::Writer(bytes, wire::ByteOrder::Little).int64(hash);
    subscription.set(attribute,
                     std::string_view(bytes).substr(bytes.size() > mostKept * sizeof hash ? sizeof hash : 0));
}

} // namespace

std::int64_t statementOf(const Definition& definition) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(match::normalSelector(definition.text("SELECTOR")));
    writer.counted(definition.is("DESTCLAS", "MANAGED") ? "" : definition.text("DEST"));
    for (const std::string_view attribute : statedAttributes) {
        writer.counted(definition.text(recordOf(attribute)));
    }
    return keyOf(bytes);
}

void noteStatement(Definition& subscription, std::int64_t former, std::int64_t adopted) {
    if (former != adopted) {
        addToList(subscription, "_STATEMENTS", former);
        addToList(subscription, "_STATEMENTS", adopted);
        subscription.set("_STATEMENT", adopted);
    }
}

bool hasChangedHands(const Definition& subscription) {
    return !subscription.text("_STATEMENT").empty();
}

std::int64_t currentStatement(const Definition& subscription) {
    return hasChangedHands(subscription) ? subscription.number("_STATEMENT") : statementOf(subscription);
}

int ageOf(const Definition& subscription, std::int64_t statement) {
    const std::vector<std::int64_t> list = listIn(subscription, "_STATEMENTS");
    const auto found = std::find(list.rbegin(), list.rend(), statement);
    return found != list.rend() ? static_cast<int>(found - list.rbegin()) : unknownAge;
}

void noteFormerName(Definition& subscription, const Definition& former) {
    for (const std::int64_t hash : listIn(former, "_FORMERLY")) {
        addToList(subscription, "_FORMERLY", hash);
    }
    if (former.name != subscription.name) {
        addToList(subscription, "_FORMERLY", keyOf(former.name));
    }
}

bool hadName(const Definition& subscription, std::string_view name) {
    return std::ranges::count(listIn(subscription, "_FORMERLY"), keyOf(name)) > 0;
}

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
