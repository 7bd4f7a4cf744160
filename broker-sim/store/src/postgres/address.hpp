#pragma once

#include <api/guarded.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <libpq-fe.h>

namespace orchard::store::postgres {

using Handle = std::unique_ptr<PGconn, decltype(&PQfinish)>;
/// Called now and then during a wait, which it ends by throwing.
using Interrupt = std::function<void()>;

/// libpq's keywords and their values. Of two with one keyword, the later counts.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// Where a database is. Only this class sees the URL, which may hold passwords.
class Address {
public:
    enum class Use { Reading, Writing };

    /// Throws core::StoreError if the URL is malformed.
    Address(const std::string& url, Use use);

    /// Fit for a log.
    const std::string& description() const { return description_; }
    /// Of several hosts, it first tries the one that this or a copy last reached. Throws Interruption.
    Handle connect(const Interrupt& interrupt) const;
    /// Whether a server is up and turns this user away, or libpq rejects a setting.
    bool isHopeless(const Interrupt& interrupt) const;

private:
    Settings settings_;
    /// They override settings_. Null with a service, whose file may name other hosts by the next connection.
    std::shared_ptr<api::Guarded<Settings>> hosts_;
    std::string description_;
};

} // namespace orchard::store::postgres
