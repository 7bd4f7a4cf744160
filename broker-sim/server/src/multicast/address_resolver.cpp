#include "multicast/address_resolver.hpp"

#include <multicast/socket.hpp>

#include <QHostAddress>

namespace orchard::server {

const AddressResolver::Result& AddressResolver::resolve(const std::string& commInfo, const std::string& host,
                                                        std::uint64_t version) {
    std::shared_ptr<Entry>& entry = entries_[commInfo];
    if (entry && (entry->result.fault.empty() || entry->version == version)) {
        entry->version = version;
        return entry->result;
    }
    entry = std::make_shared<Entry>(Entry{.version = version});
    if (const QHostAddress numeric(QString::fromStdString(host));
        numeric.protocol() == QHostAddress::IPv4Protocol && numeric.isMulticast()) {
        entry->result.address = numeric.toString().toStdString();
        return entry->result;
    }
    const auto address = std::make_shared<std::string>();
    const auto finish = [this, entry, address](const std::string& fault) {
        entry->result = {*address, fault};
        ++finished_;
        wakeWaiting();
    };
    loop_.runDetached(
        "orchard-lookup", [host, address] { *address = multicast::Group::resolve(host, 0).host(); }, finish);
    return entry->result;
}

void AddressResolver::forget(const std::string& commInfo) {
    if (entries_.erase(commInfo) > 0) {
        loop_.post([this] { wakeWaiting(); }); // not now: the object is in the middle of its change
    }
}

void AddressResolver::wakeWaiting() {
    for (const auto& action : std::exchange(waiting_, {})) {
        action();
    }
}

} // namespace orchard::server
