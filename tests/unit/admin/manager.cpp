#include "manager.hpp"

#include <store/sqlite_store.hpp>

namespace orchard::test {
namespace {

const core::Principal operatorUser{"admin"};

void append(std::string& list, std::string_view item) {
    list.append(list.empty() ? "" : " ").append(item);
}

} // namespace

std::optional<std::uint16_t> RecordingHost::listenerPort(std::string_view name) const {
    const auto found = listeners.find(std::string(name));
    return found != listeners.end() ? std::optional(static_cast<std::uint16_t>(found->second)) : std::nullopt;
}

void Manager::start() {
    store_ = store::openStore(folder_.filePath("data").toStdString());
    const auto keep = [this](core::Severity, const std::string& line) { log += line + '\n'; };
    manager_.emplace(
        *store_, core::CoreOptions{
                     .name = "QM1", .memoryBudget = memoryBudget_, .seed = ++runs_ << 32, .now = now_, .log = keep});
    queued_.emplace(*manager_);
    network_.emplace(*manager_, carrier_);
    administrator_.emplace(*manager_, host, *network_);
}

void Manager::stop() {
    sessions_.clear();
    administrator_.reset();
    network_.reset();
    queued_.reset();
    manager_.reset();
    store_.reset();
}

void Manager::restart() {
    store_->commit(manager_->journal().take());
    stop();
    start();
}

void Manager::sync() {
    store_->commit(manager_->journal().take());
    manager_->markSynced();
}

void Manager::pass(core::Millis time) {
    constexpr core::Millis step = 100;
    for (const core::Millis end = now_ + time; now_ < end;) {
        manager_->env().clock.now = now_ = std::min(end, now_ + step);
        manager_->env().clock.alarms.ringUntil(now_);
        manager_->dispatch();
        core::Reads reads = manager_->messages().pageIns().take();
        reads.carryOut(*store_);
        manager_->queues().finishReads(std::move(reads));
    }
}

admin::Reply Manager::run(std::string_view command) {
    return administrator_->execute(operatorUser, command);
}

std::string Manager::script(std::string_view text) {
    const admin::ScriptResult result = administrator_->runScript(operatorUser, text);
    if (result.exitCode != 0) {
        throw std::runtime_error(result.report);
    }
    return result.report;
}

std::string Manager::column(std::string_view command, std::string_view heading) {
    const admin::Reply reply = run(command);
    if (reply.hasSyntaxError()) {
        throw std::runtime_error(reply.text());
    }
    std::string values;
    for (const admin::Record& record : reply.records) {
        for (const admin::Field& field : record.fields) {
            if (field.name == heading) {
                append(values, field.value);
            }
        }
    }
    return values;
}

int Manager::depth(const std::string& queue) {
    return std::stoi(column("DISPLAY QLOCAL(" + queue + ") CURDEPTH", "CURDEPTH"));
}

core::Session& Manager::connect(const std::string& user) {
    return sessions_.emplace_back(manager_->sessionServices(), core::Peer{.principal = {user},
                                                                          .application = "tester",
                                                                          .channel = "SYSTEM.DEF.SVRCONN",
                                                                          .address = "127.0.0.1(5000)",
                                                                          .processId = 42});
}

core::Handle& Manager::open(core::Session& session, const std::string& queue, std::int32_t options) {
    wire::ObjectName object{{.name = queue}};
    return session.open(object, options).handle;
}

core::Handle& Manager::openTopic(core::Session& session, const std::string& topic) {
    wire::ObjectName object{{.type = wire::object::topic}, topic};
    return session.open(object, wire::openOption::output).handle;
}

core::Session::Subscribed Manager::subscribe(core::Session& session, const std::string& topic,
                                             const std::string& name) {
    core::Definition wanted{core::ObjectKind::Subscription,
                            name,
                            {{core::Attr::TOPICSTR, topic},
                             {core::Attr::DESTCLAS, "MANAGED"},
                             {core::Attr::DURABLE, name.empty() ? "NO" : "YES"}}};
    return session.subscribe({.wanted = std::move(wanted), .mayCreate = true, .mayResume = true});
}

int Manager::reasonOf(const std::function<void()>& action) {
    try {
        action();
        return 0;
    } catch (const core::Refusal& refused) {
        refusal = refused.what();
        return static_cast<int>(refused.reason());
    }
}

int Manager::send(const std::function<core::Handle&(core::Session&)>& opening, std::string_view data,
                  const Sending& how) {
    return reasonOf([&] {
        core::Session session(manager_->sessionServices(), {.principal = {"app"}});
        wire::Descriptor descriptor{.expiry = how.expiry,
                                    .format = wire::format::text,
                                    .priority = how.priority,
                                    .persistence = how.persistence,
                                    .correlationId = wire::Id::from(how.correlationId)};
        session.put(opening(session), descriptor, {.options = how.options, .publicationLevel = how.level}, data);
    });
}

int Manager::put(const std::string& queue, std::string_view data, const Sending& how) {
    return send([&](core::Session& session) -> auto& { return open(session, queue, wire::openOption::output); }, data,
                how);
}

int Manager::publish(const std::string& topic, std::string_view data, const Sending& how) {
    return send([&](core::Session& session) -> auto& { return openTopic(session, topic); }, data, how);
}

std::vector<Received> Manager::take(const std::string& queue, core::PropertyForm form) {
    core::Session session(manager_->sessionServices(), {.principal = {"app"}});
    core::Handle& handle = open(session, queue, wire::openOption::inputShared);
    session.requireGet(handle, false, false);
    std::vector<Received> all;
    while (const auto position = handle.consumer->next()) {
        const core::Outgoing message = handle.consumer->render(*position, form);
        all.push_back({message.descriptor, message.head + std::string(message.rest)});
        handle.consumer->takeForGood(*position);
    }
    return all;
}

std::string Manager::drain(const std::string& queue) {
    std::string bodies;
    for (const Received& message : take(queue)) {
        append(bodies, message.data);
    }
    return bodies;
}

} // namespace orchard::test
