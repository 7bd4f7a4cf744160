#include "connection.hpp"

#include <fmt/core.h>

#include <poll.h>

namespace orchard::store::postgres {
namespace {

constexpr int binary = 1;
constexpr std::chrono::milliseconds betweenInterrupts{20};
/// More than this does not pile up in libpq, and the server can begin on it.
constexpr std::size_t worthFlushing = 32 << 10;

std::string_view fieldOf(const PGresult* result, int field) {
    const char* value = PQresultErrorField(result, field);
    return value != nullptr ? value : "";
}

/// A lost link, a rollback, a shutdown or cancellation, a server that has become a replica, a lack of memory or of
/// sessions, a schema that another process has just made, or the fence. See PostgreSQL's appendix of error codes.
bool mayPass(std::string_view state) {
    const auto matches = [state](std::string_view start) { return state.starts_with(start); };
    return state.empty() || std::ranges::any_of(std::array{"08", "40", "57", "25006", "53200", "53300", "23505",
                                                           "42P06", "42P07", "42710", "OR"},
                                                matches);
}

} // namespace

Connection::Connection(const Address& address, Patience patience)
    : database_(address.description()), patience_(std::move(patience)), handle_(address.connect(patience_.interrupt)) {
    // A commit whose wait for the replica is cancelled reports success, with only a warning.
    const auto onNotice = [](void* isInDoubt, const PGresult* notice) {
        *static_cast<bool*>(isInDoubt) |= fieldOf(notice, PG_DIAG_SOURCE_FUNCTION).starts_with("SyncRep");
    };
    PQsetNoticeReceiver(handle_.get(), onNotice, &isReplicaInDoubt_);
    require(PQsetnonblocking(handle_.get(), 1) == 0 ? PQenterPipelineMode(handle_.get()) : 0);
}

void Connection::send(std::string_view sql, Parameters parameters) {
    auto prepared = namesBySql_.find(sql);
    if (prepared == namesBySql_.end()) {
        prepared = namesBySql_.emplace(sql, std::to_string(namesBySql_.size())).first;
        require(PQsendPrepare(handle_.get(), prepared->second.c_str(), prepared->first.c_str(), 0, nullptr));
    }
    constexpr std::size_t most = 8;
    std::array<const char*, most> values{};
    std::array<int, most> lengths{}, formats{};
    formats.fill(binary);
    std::size_t count = 0;
    for (const Parameter& parameter : parameters) {
        values.at(count) = parameter.bytes().data();
        lengths.at(count++) = static_cast<int>(parameter.bytes().size());
        unflushed_ += parameter.bytes().size();
    }
    require(PQsendQueryPrepared(handle_.get(), prepared->second.c_str(), static_cast<int>(count), values.data(),
                                lengths.data(), formats.data(), binary));
    if (unflushed_ >= worthFlushing) {
        flush();
    }
}

Result Connection::sync() {
    require(PQpipelineSync(handle_.get()));
    flush();
    for (Result last;;) {
        while (PQisBusy(handle_.get()) != 0) {
            await(POLLIN);
        }
        Result next(PQgetResult(handle_.get()));
        if (next.get() == nullptr) { // One statement's results have ended.
            require(PQstatus(handle_.get()) == CONNECTION_OK);
            continue;
        }
        const ExecStatusType status = PQresultStatus(next.get());
        if (status == PGRES_PIPELINE_SYNC) {
            if (isReplicaInDoubt_) {
                throw Interruption(database_ + " has cancelled the wait for its synchronous replica");
            }
            return last;
        }
        if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
            fail(next);
        }
        last = std::move(next);
    }
}

void Connection::flush() {
    for (int left = 0; (left = PQflush(handle_.get())) != 0; await(POLLIN | POLLOUT)) {
        require(left > 0);
    }
    unflushed_ = 0;
}

// Slices are counted, not the clock, so that a pause of this process is not held against the server.
void Connection::await(short events) {
    pollfd socket{PQsocket(handle_.get()), events, 0};
    require(socket.fd >= 0);
    for (auto left = patience_.silence; ::poll(&socket, 1, betweenInterrupts.count()) <= 0;) {
        patience_.interrupt();
        // The end of an answer may lie in TLS's buffer, where poll() cannot see it.
        require(PQconsumeInput(handle_.get()));
        if (events == POLLIN && PQisBusy(handle_.get()) == 0) {
            return;
        }
        if ((left -= betweenInterrupts).count() <= 0) {
            throw Interruption(fmt::format("{} has not answered for {} ms; it may be waiting for a synchronous replica",
                                           database_, patience_.silence.count()));
        }
    }
    if (socket.revents != POLLOUT) {
        require(PQconsumeInput(handle_.get()));
    }
}

void Connection::require(int success) const {
    if (success == 0) {
        throw Interruption(database_ + ": " + onOneLine(PQerrorMessage(handle_.get())));
    }
}

void Connection::fail(const Result& error) const {
    const std::string_view state = fieldOf(error.get(), PG_DIAG_SQLSTATE);
    const std::string message = database_ + ": " +
                                onOneLine(state.empty() ? PQresultErrorMessage(error.get())
                                                        : PQresultErrorField(error.get(), PG_DIAG_MESSAGE_PRIMARY));
    if (state == "55P03") {
        throw Blocked(message);
    }
    if (state == "XX001" || state == "XX002") {
        throw DamagedPage(message);
    }
    if (mayPass(state) || fieldOf(error.get(), PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR") {
        throw Interruption(message);
    }
    throw core::StoreError(message);
}

} // namespace orchard::store::postgres
