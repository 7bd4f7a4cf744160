#include "core/subscription.hpp"

#include "core/filter.hpp"
#include "core/topic_tree.hpp"

namespace orchard::core {
namespace {

match::TopicPattern compilePattern(const Definition& definition) {
    try {
        return {definition.text("_TOPIC"),
                definition.is("WSCHEMA", "CHAR") ? match::WildcardScheme::Character : match::WildcardScheme::Topic};
    } catch (const match::PatternError& error) {
        throw Refusal(Reason::TopicStringError, error.what());
    }
}

std::string bytesOf(const Definition& definition, std::string_view attribute) {
    std::string bytes = wire::fromHex(definition.text(attribute)).value_or("");
    return bytes.find_first_not_of('\0') == std::string::npos ? std::string() : bytes;
}

std::optional<Stamp> stampOf(const Definition& definition, std::int32_t level) {
    Stamp stamp{.correlationId = wire::Id::from(bytesOf(definition, "DESTCORL")),
                .userData = std::string(definition.text("USERDATA")),
                .applicationIdentity = std::string(definition.text("PUBAPPID")),
                .accountingToken = bytesOf(definition, "PUBACCT"),
                .nextLevel = std::max(level - 1, 0)};
    if (definition.is("PSPROP", "NONE")) {
        stamp.properties = PublicationProperties::None;
    } else if (definition.is("PSPROP", "RFH2") && !definition.text("_IDENTITY").empty()) {
        stamp.properties = PublicationProperties::AsCommand;
        stamp.informsIfRetained = definition.is("_INFORM", "YES");
        stamp.streamLength = static_cast<std::uint16_t>(definition.number("_STREAM"));
        stamp.pointLength = static_cast<std::uint16_t>(definition.number("_POINT"));
    } else if (definition.is("PSPROP", "COMPAT")) {
        stamp.properties = PublicationProperties::AsRfh1;
    } else if (definition.is("PSPROP", "RFH2")) {
        stamp.properties = PublicationProperties::AsRfh2;
    }
    const bool changesCopies = definition.is("SUBTYPE", "ADMIN") || stamp.encode() != Stamp().encode();
    return changesCopies ? std::optional(std::move(stamp)) : std::nullopt;
}

} // namespace

SubscriptionSettings SubscriptionSettings::of(const Definition& definition) {
    if (definition.is("REQONLY", "YES") && definition.number("SUBLEVEL") > 1) {
        throw Refusal(Reason::OptionsError, "publications on request need a subscription level of 0 or 1");
    }
    SubscriptionSettings settings{
        .topic = std::string(definition.text("_TOPIC")),
        .queue = std::string(definition.text("DEST")),
        .manager = std::string(definition.text("DESTQMGR")),
        .pattern = compilePattern(definition),
        .selector = compileSelector(definition.text("SELECTOR")),
        .excludedOrigin = std::string(definition.text("_NOLOCAL")),
        .durable = definition.is("DURABLE", "YES"),
        .managed = definition.is("DESTCLAS", "MANAGED"),
        .onRequestOnly = definition.is("REQONLY", "YES"),
        .grouped = definition.is("_GROUPED", "YES"),
        .dropsOldest = definition.is("FULLACT", "DROPOLD"),
        .givesNewMessageIds = definition.is("SUBTYPE", "ADMIN") || !definition.text("_IDENTITY").empty(),
        .isProxy = definition.is("SUBTYPE", "PROXY"),
        .staysLocal = definition.is("SUBSCOPE", "QMGR"),
        .newPublicationsOnly = definition.is("_NEWONLY", "YES"),
        .level = static_cast<std::int32_t>(definition.number("SUBLEVEL", 1)),
        .priority = static_cast<std::int32_t>(definition.number(
            "PUBPRTY", definition.is("PUBPRTY", "ASQDEF") ? wire::priority::asDefined : wire::priority::asPublished))};
    if (!definition.text("_PERSISTENT").empty()) {
        settings.persistence = static_cast<std::int32_t>(definition.number("_PERSISTENT"));
    }
    settings.stamp = stampOf(definition, settings.level);
    for (wire::Reader blocked(definition.text("_BLOCKED"), wire::ByteOrder::Little); !blocked.rest().empty();) {
        settings.blocked.emplace_back(blocked.counted());
    }
    return settings;
}

std::string SubscriptionSettings::stem() const {
    std::string levels;
    for (const std::string& level : pattern.stem()) {
        levels.append(level).push_back('/');
    }
    return levels.substr(0, levels.size() - 1);
}

bool SubscriptionSettings::matchesTopic(std::string_view published) const {
    // No wildcard reaches the queue manager's own topics, whatever has become of SYSTEM.ADMIN.TOPIC.
    return pattern.matches(published) && !(pattern.hasWildcards() && isWithin(published, adminTopicRoot)) &&
           std::ranges::none_of(blocked, [&](const std::string& top) { return isWithin(published, top); });
}

Subscription::Subscription(Context& context, Definition definition, std::function<void(Subscription&)> onTimeout)
    : definition_(std::move(definition)), settings_(SubscriptionSettings::of(definition_)),
      timeout_(context.alarms, [this, action = std::move(onTimeout)] { action(*this); }) {
    status.leftAt = context.now;
}

std::string Subscription::label() const {
    return definition_.name.empty() ? "SUBID(" + std::string(definition_.text("SUBID")) + ")"
                                    : "'" + definition_.name + "'";
}

} // namespace orchard::core
