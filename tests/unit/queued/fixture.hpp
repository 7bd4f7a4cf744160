#pragma once

#include "../admin/manager.hpp"
#include "folders.hpp"

namespace orchard::test {

/// A queue manager with the queues REPLY, S1, S2 and DLQ, and an application that speaks to it in commands.
class Queued : public Manager {
public:
    Queued() { change("DEFINE QLOCAL(REPLY)\nDEFINE QLOCAL(S1)\nDEFINE QLOCAL(S2)\nDEFINE QLOCAL(DLQ)"); }

    /// What the next commands are sent with.
    std::string user = "app";
    wire::Descriptor header{.type = wire::messageType::request,
                            .encoding = wire::littleEndianEncoding,
                            .format = wire::format::rfh2,
                            .replyToQueue = "REPLY"};
    std::int32_t putOptions = 0;

    void turn(core::Millis time = 1) {
        for (; time > 0; time -= 100) {
            pass(std::min<core::Millis>(time, 100));
            core().dispatch();
        }
    }
    void change(std::string_view commands) {
        script(commands);
        turn();
    }
    void addStream(const std::string& name, const std::string& attributes) {
        streams_ += ", " + name;
        change("DEFINE QLOCAL(" + name + ")\nDEFINE TOPIC(" + name + ") " + attributes +
               "\nALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(" + streams_ + ")");
    }

    /// Puts it, and gives the queue manager no turn.
    void leave(const std::string& queue, const std::string& data) {
        core::Session session(core().sessionServices(), {.principal = {user}});
        sent = header;
        session.put(open(session, queue, wire::openOption::output), sent, {.options = putOptions}, data);
    }
    /// The replies' completions, with their reasons: "ok", "error 3073". Empty if there is no reply.
    std::string replies() {
        std::string words;
        for (const Received& each : takeAll("REPLY")) {
            const std::string reason = elementOf(each.data, "Reason");
            words += (words.empty() ? "" : ", ") + elementOf(each.data, "Completion") +
                     (reason.empty() || reason == "0" ? "" : " " + reason);
            reply = each;
        }
        return words;
    }
    std::string askRaw(const std::string& queue, const std::string& data) {
        leave(queue, data);
        turn();
        return replies();
    }
    std::string ask(const std::string& items) { return askRaw(control, withFolders({psc(items)})); }
    std::string tell(const std::string& items, const std::string& body = {}, const std::string& queue = stream) {
        return askRaw(queue, withFolders({psc(items)}, body));
    }

    /// Takes the Publish commands on a queue, as `topic:body`, with `!` after those that are marked as retained.
    std::string heard(const std::string& queue) {
        std::string list;
        for (const Received& each : takeAll(queue)) {
            const std::string folder = elementOf(each.data, "psc");
            list += (list.empty() ? "" : " ") +
                    (elementOf(folder, "Command") == "Publish" ? elementOf(folder, "Topic") + ":" : "") +
                    std::string(wire::takeApart(each.descriptor, each.data).body) +
                    (elementOf(folder, "PubOpt") == "IsRetainedPub" ? "!" : "");
        }
        return list;
    }
    /// Takes the dead letters, as `queue:reason`.
    std::string deadLetters() {
        std::string list;
        for (const Received& each : takeAll("DLQ")) {
            const auto letter = wire::Reader(each.data, wire::ByteOrder::Big).read<wire::DeadLetterHeader>();
            list += (list.empty() ? "" : " ") + letter.queue.str() + ":" + std::to_string(letter.reason);
        }
        return list;
    }
    std::size_t subscriptions() { return core().subscriptions().all().size(); }

    /// From here on authority records count.
    void enforce() {
        enforces_ = true;
        core().authorizer().setAuthority(&core().security());
    }
    std::vector<Received> takeAll(const std::string& queue) {
        core().authorizer().setAuthority(nullptr);
        std::vector<Received> all = take(queue);
        core().authorizer().setAuthority(enforces_ ? &core().security() : nullptr);
        return all;
    }
    /// As the queue manager itself.
    void administer(std::string_view command) {
        if (const admin::ScriptResult result = administrator().runScript({.isSystem = true}, command);
            result.exitCode != 0) {
            throw std::runtime_error(result.report);
        }
        turn();
    }

    wire::Descriptor sent;
    Received reply;

private:
    std::string streams_ = stream;
    bool enforces_ = false;
};

} // namespace orchard::test
