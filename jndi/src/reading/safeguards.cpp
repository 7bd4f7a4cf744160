#include "reading/safeguards.hpp"

#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

namespace orchard::jndi {
namespace {

using api::Property;

/// The protection that is lost if the property is empty. Empty if there is none.
std::string_view safeguardOf(const api::PropertyInfo& property) {
    switch (property.key) {
    case Property::UserId:
    case Property::Password:
        return "the login";
    case Property::ClientId:
        return "the client id";
    case Property::BrokerPubQ:
    case Property::Anchors:
        return "the anchor";
    case Property::CcdtUrl:
        return "the channel table and its TLS settings";
    default:
        return property.group == api::PropertyGroup::Security && property.effect == api::Effect::ActsOverTcp
                   ? "a TLS setting"
                   : "";
    }
}

/// Whether the substitution is the whole anchor in a URI such as `topic://Apples?brokerPubQueue=${ANCHOR}`.
bool isAnchorOfUri(std::string_view uri, const Expression::EmptySubstitution& empty) {
    const std::size_t start = uri.substr(0, empty.offset).find_last_of("?&");
    if (start == std::string_view::npos || !api::startsWithIgnoringCase(api::trimmed(uri), "topic://")) {
        return false;
    }
    const std::string_view pair = api::trimmed(uri.substr(start + 1, uri.find('&', empty.offset) - start - 1));
    return pair.ends_with('=') && api::findProperty(pair.substr(0, pair.size() - 1), api::ObjectKind::Topic) ==
                                      &api::describe(Property::BrokerPubQ);
}

std::string_view safeguardLostBy(const Expression::EmptySubstitution& empty, const api::PropertyInfo& property,
                                 std::string_view text) {
    if (property.key == Property::Topic) {
        return isAnchorOfUri(text, empty) ? "the anchor" : "";
    }
    if (property.key == Property::SslPeerName) { // `CN=${NAME}*` would match anybody.
        return "a check of the certificate's name";
    }
    const bool isUnset = property.rule.kind == api::ValueRule::Kind::Secret ? text.empty() : api::trimmed(text).empty();
    return isUnset ? safeguardOf(property) : "";
}

} // namespace

void requireSafeguardsKept(const api::PropertyInfo& property, const Expression::Value& value) {
    for (const Expression::EmptySubstitution& empty : value.emptySubstitutions) {
        if (const std::string_view lost = safeguardLostBy(empty, property, value.text); !lost.empty()) {
            throw jms::JMSException{
                fmt::format("{}, which would switch off {}; give it a value, or {} if that is meant", empty.cause, lost,
                            empty.remedy)};
        }
    }
}

} // namespace orchard::jndi
