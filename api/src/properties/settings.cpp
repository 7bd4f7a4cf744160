#include <api/catalogue.hpp>
#include <api/settings.hpp>
#include <api/text.hpp>

#include <algorithm>

namespace orchard::api {
namespace {

Endpoint parseEndpoint(std::string_view item) {
    constexpr auto none = std::string_view::npos;
    std::string_view host = item;
    std::optional<std::int64_t> port = 1414;
    if (const auto open = item.find('('); open != none) {
        host = trimmed(item.substr(0, open));
        port =
            item.ends_with(')') ? parseInteger(trimmed(item.substr(open + 1, item.size() - open - 2))) : std::nullopt;
    } else if (std::ranges::count(item, ':') == 1 || item.find("]:") != none) {
        host = trimmed(item.substr(0, item.rfind(':')));
        port = parseInteger(trimmed(item.substr(item.rfind(':') + 1)));
    }
    if (host.starts_with('[') && host.ends_with(']')) {
        host = host.substr(1, host.size() - 2);
    }
    if (host.empty() || host.find_first_of(" \t()[]/;") != none || !port || *port < 1 || *port > 65535) {
        throw jms::IllegalArgumentException{quote(item) + " is not host(port) with a port from 1 to 65535"};
    }
    return {std::string{host}, static_cast<int>(*port)};
}

} // namespace

std::vector<Endpoint> parseEndpoints(std::string_view list) {
    std::vector<Endpoint> endpoints;
    for (const std::string& item : split(list, ",")) {
        endpoints.push_back(parseEndpoint(item));
    }
    if (endpoints.empty() && !trimmed(list).empty()) {
        throw jms::IllegalArgumentException{quote(list) + " names no host; give host(port)"};
    }
    return endpoints;
}

const Settings::Entry* Settings::find(Property property) const noexcept {
    const auto entry = std::ranges::find(entries_, property, &Entry::property);
    return entry == entries_.end() ? nullptr : &*entry;
}

bool Settings::isSet(Property property) const noexcept {
    return find(property) != nullptr;
}

std::string Settings::text(Property property) const {
    std::string value;
    if (const Entry* entry = find(property)) {
        value = entry->origin.reload ? entry->origin.reload() : entry->value;
    }
    return value.empty() ? std::string{describe(property).defaultValue} : value;
}

std::int64_t Settings::number(Property property) const {
    return valueCode(describe(property), text(property));
}

std::vector<std::string> Settings::words(Property property) const {
    return split(text(property), " ");
}

std::vector<Endpoint> Settings::endpoints() const {
    if (isSet(Property::ConnectionNameList)) {
        return parseEndpoints(text(Property::ConnectionNameList));
    }
    return {{text(Property::HostName), static_cast<int>(number(Property::Port))}};
}

void Settings::set(Property property, std::string_view value, Origin origin) {
    std::string standard = standardValue(describe(property), value);
    clear(property);
    if (!standard.empty() || origin.reload) {
        const auto place = std::ranges::lower_bound(entries_, property, {}, &Entry::property);
        entries_.insert(place, Entry{property, std::move(standard), std::move(origin)});
    }
}

void Settings::clear(Property property) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.property == property; });
}

std::vector<Property> Settings::properties() const {
    std::vector<Property> keys;
    keys.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        keys.push_back(entry.property);
    }
    return keys;
}

const Settings::Origin* Settings::origin(Property property) const noexcept {
    const Entry* entry = find(property);
    return entry == nullptr ? nullptr : &entry->origin;
}

} // namespace orchard::api
