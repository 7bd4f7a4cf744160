#pragma once

#include "address.hpp"
#include "errors.hpp"
#include "values.hpp"

#include <chrono>
#include <map>
#include <utility>

namespace orchard::store::postgres {

struct Patience {
    /// How long the server may neither take nor send a byte.
    std::chrono::milliseconds silence;
    Interrupt interrupt = [] {};
};

/// One session, for one thread at a time. Statements are sent without waiting for each other, and all up to a sync()
/// are one transaction. No call hangs on a dead link. Once any has thrown, the connection must be dropped.
class Connection {
public:
    using Parameters = std::initializer_list<Parameter>;

    Connection(const Address& address, Patience patience);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    /// The statement is prepared on first use.
    void send(std::string_view sql, Parameters parameters = {});
    /// Commits, unless BEGIN was sent, and returns the last statement's result.
    Result sync();
    Result query(std::string_view sql, Parameters parameters = {}) {
        send(sql, parameters);
        return sync();
    }

    void setPatience(Patience patience) { patience_ = std::move(patience); }

private:
    void flush();
    /// Reads what has come meanwhile.
    void await(short events);
    void require(int success) const;
    [[noreturn]] void fail(const Result& error) const;

    std::string database_;
    Patience patience_;
    bool isReplicaInDoubt_ = false;
    Handle handle_;
    std::map<std::string, std::string, std::less<>> namesBySql_;
    std::size_t unflushed_ = 0;
};

} // namespace orchard::store::postgres
