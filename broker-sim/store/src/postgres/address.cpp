#include "address.hpp"

#include "errors.hpp"

#include <api/quiet_thread.hpp>
#include <store/postgres.hpp>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <map>

namespace orchard::store::postgres {
namespace {

using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

/// The cause is left out, because libpq's would quote the URL.
[[noreturn]] void refuseUrl() {
    throw core::StoreError("the database's URL is malformed; write postgresql://USER@HOST:PORT/DATABASE?SETTING=VALUE "
                           "with libpq's settings, and percent-encode any of @ / ? & = % within a part");
}

/// A password with a bare @, / or ? would be taken in part for a host, user or database, which messages name.
bool isUnambiguous(std::string_view url) {
    url.remove_prefix(url.find("://") + 3);
    if (const std::size_t end = url.find_first_of("@/"); end != std::string_view::npos && url[end] == '@') {
        if (url.find('=', url.find('?')) < end) {
            return false;
        }
        url.remove_prefix(end + 1);
    }
    const std::string_view place = url.substr(0, url.find('?'));
    return place.find('@') == std::string_view::npos && place.find("password=") == std::string_view::npos;
}

std::map<std::string, std::string> parseUrl(const std::string& url) {
    const Options options(isDatabaseUrl(url) && isUnambiguous(url) ? PQconninfoParse(url.c_str(), nullptr) : nullptr,
                          PQconninfoFree);
    if (!options) {
        refuseUrl();
    }
    std::map<std::string, std::string> given;
    for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
        if (option->val != nullptr) {
            given[option->keyword] = option->val;
            // This follows from a second ? in place of an &.
            if (given[option->keyword].find("password=") != std::string::npos && *option->dispchar != '*') {
                refuseUrl();
            }
        }
    }
    // With its @ and host forgotten, a password would pass for a port.
    if (given.contains("port") && given["port"].find_first_not_of("0123456789,") != std::string::npos) {
        refuseUrl();
    }
    return given;
}

std::string describeUrl(std::map<std::string, std::string> given) {
    std::vector<std::string> hosts = api::split(given["host"], ",");
    const std::vector<std::string> ports = api::split(given["port"], ",");
    for (std::size_t i = 0; i < hosts.size(); ++i) {
        hosts[i] = hosts[i].find(':') != std::string::npos ? '[' + hosts[i] + ']' : api::percentEncoded(hosts[i], "/");
        hosts[i] += ports.size() == hosts.size() ? ':' + ports[i] : "";
    }
    return "postgresql://" + (given["user"].empty() ? "" : given["user"] + '@') + api::joined(hosts, ",") + '/' +
           given["dbname"];
}

auto callLibpq(auto function, const Settings& settings) {
    std::vector<const char*> keywords, values;
    for (const auto& [keyword, value] : settings) {
        keywords.push_back(keyword.c_str());
        values.push_back(value.c_str());
    }
    keywords.push_back(nullptr);
    values.push_back(nullptr);
    return function(keywords.data(), values.data(), 0);
}

/// A connection's hosts, addresses and ports: three lists with commas, of which libpq reads one item for each host.
class HostLists {
public:
    explicit HostLists(PGconn* handle) {
        const Options options(PQconninfo(handle), PQconninfoFree);
        for (const PQconninfoOption* each = options.get(); each != nullptr && each->keyword != nullptr; ++each) {
            if (lists_.contains(each->keyword) && each->val != nullptr) {
                lists_[each->keyword] = each->val;
            }
        }
    }

    Settings settings() const { return {lists_.begin(), lists_.end()}; }
    std::ptrdiff_t size() const { return std::ranges::count(lists_.at("host"), ',') + 1; }

    /// Moves the first host to the end.
    void turn() {
        for (auto& [keyword, list] : lists_) {
            if (const std::size_t comma = list.find(','); comma != std::string::npos) {
                list = list.substr(comma + 1) + ',' + list.substr(0, comma);
            }
        }
    }
    /// Until the first is the one that libpq tried last. Returns how many it has passed.
    std::ptrdiff_t turnToLastTried(PGconn* handle) {
        std::ptrdiff_t passed = 0;
        for (; passed + 1 < size() && !(begins("host", PQhost(handle)) && begins("port", PQport(handle))); ++passed) {
            turn();
        }
        return passed;
    }

private:
    bool begins(const char* keyword, std::string_view item) const {
        const std::string& list = lists_.at(keyword);
        const std::string first = list.substr(0, list.find(','));
        return first.empty() || first == item;
    }

    std::map<std::string, std::string> lists_{{"host", ""}, {"hostaddr", ""}, {"port", ""}};
};

/// Only libpq's blocking calls go on to the next host after connect_timeout. They get a thread, which can be left.
template <class Call>
auto awaitBlocking(Call call, const Interrupt& interrupt) {
    const auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Call>()>>(std::move(call));
    auto outcome = task->get_future();
    api::startQuietThread("orchard-dial", [task] { (*task)(); }).detach();
    while (outcome.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        interrupt();
    }
    return outcome.get();
}

} // namespace

Address::Address(const std::string& url, Use use) {
    const std::map<std::string, std::string> given = parseUrl(url);
    description_ = describeUrl(given);
    // These would override the environment and a service file.
    const bool hasService = given.contains("service") || std::getenv("PGSERVICE") != nullptr;
    if (!hasService && std::getenv("PGCONNECT_TIMEOUT") == nullptr) {
        settings_.emplace_back("connect_timeout", "3");
    }
    if (!hasService && std::getenv("PGTARGETSESSIONATTRS") == nullptr && use == Use::Writing) {
        settings_.emplace_back("target_session_attrs", "read-write");
    }
    settings_.emplace_back("fallback_application_name", "orchard");
    settings_.insert(settings_.end(), given.begin(), given.end());
    if (!hasService) {
        hosts_ = std::make_shared<api::Guarded<Settings>>();
    }
}

// A host that is lost would cost each new session its connect_timeout, and a takeover opens two. And libpq never gets
// past a host that accepts and then hangs up, as a forwarded port does while its server is down.
Handle Address::connect(const Interrupt& interrupt) const {
    Settings order = hosts_ ? *hosts_->lock() : Settings();
    std::string faults;
    for (std::ptrdiff_t tried = 0;;) {
        Settings settings = settings_;
        settings.insert(settings.end(), order.begin(), order.end());
        Handle handle =
            awaitBlocking([settings] { return Handle(callLibpq(PQconnectdbParams, settings), PQfinish); }, interrupt);
        HostLists hosts(handle.get());
        tried += hosts.turnToLastTried(handle.get()) + 1;
        if (PQstatus(handle.get()) == CONNECTION_OK) {
            if (hosts_) {
                *hosts_->lock() = hosts.settings();
            }
            return handle;
        }
        faults += ' ' + onOneLine(PQerrorMessage(handle.get()));
        if (tried >= hosts.size()) {
            throw Interruption("cannot connect to " + description_ + ':' + faults);
        }
        hosts.turn();
        order = hosts.settings();
    }
}

// libpq gives no code for a failure to connect. The second ping rules out a server that has just gone down.
bool Address::isHopeless(const Interrupt& interrupt) const {
    const auto judge = [settings = settings_]() mutable {
        if (callLibpq(PQpingParams, settings) == PQPING_NO_ATTEMPT) {
            return true;
        }
        settings.emplace_back("target_session_attrs", "any");
        const auto isUp = [&] { return callLibpq(PQpingParams, settings) == PQPING_OK; };
        return isUp() && PQstatus(Handle(callLibpq(PQconnectdbParams, settings), PQfinish).get()) != CONNECTION_OK &&
               isUp();
    };
    return awaitBlocking(judge, interrupt);
}

} // namespace orchard::store::postgres

std::string orchard::store::describeDatabase(const std::string& url) {
    return postgres::Address(url, postgres::Address::Use::Reading).description();
}
