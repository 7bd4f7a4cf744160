#include "admin/administrator.hpp"

#include "admin/escape.hpp"
#include "admin/script.hpp"
#include "commands/listing.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::admin {
namespace {

namespace pcf = wire::pcf;

/// Replies are not persistent, because the program that asked may never collect them.
void send(core::QueueManager& manager, const core::Command& command, const std::vector<pcf::Message>& responses) {
    constexpr std::int32_t passCorrelationId = 0x40;
    const wire::Descriptor& request = command.descriptor;
    wire::Descriptor descriptor;
    descriptor.type = wire::messageType::reply;
    descriptor.format = wire::format::admin;
    descriptor.encoding = request.encoding;
    descriptor.persistence = wire::persistence::no;
    descriptor.priority = 0;
    descriptor.correlationId = wire::has(request.report, passCorrelationId) ? request.correlationId : request.messageId;
    try {
        for (const pcf::Message& response : responses) {
            manager.directPuts().putOwn(command.principal, *manager.queues().require(request.replyToQueue.view()),
                                        descriptor, pcf::encode(response, wire::orderOfEncoding(request.encoding)));
        }
    } catch (const Refusal& refusal) {
        manager.env().warn("the reply to a command could not be put: {}", refusal.what());
    }
}

void respond(core::QueueManager& manager, const core::Command& command, std::int32_t code, const Escape& escape,
             const Reply& reply) {
    if (command.descriptor.replyToQueue.view().empty()) {
        if (!reply.succeeded()) {
            // Later lines can quote the command, with any password in it.
            const std::string text = reply.text();
            manager.env().warn("a command without a reply queue failed: {}", text.substr(0, text.find('\n')));
        }
        return;
    }
    std::vector<pcf::Message> responses = toResponses(reply, escape.form);
    for (pcf::Message& response : responses) {
        response.command = code;
    }
    send(manager, command, responses);
}

/// Hides only the hash, since an audit needs the rest. Case is ignored, since the lexer upper-cases unquoted values.
std::string withoutHash(const std::string& command, std::string_view hash) {
    const std::string upper = api::upperCased(command);
    const std::string wanted = api::upperCased(hash);
    std::string shown;
    std::size_t from = 0;
    for (std::size_t at = 0; !hash.empty() && (at = upper.find(wanted, from)) != std::string::npos;) {
        shown += command.substr(from, at - from) + "...";
        from = at + hash.size();
    }
    return shown + command.substr(from);
}

/// `before` has the event switches from before the command ran, so that turning CMDEV off raises an event too.
void raiseCommandEvent(core::Events& events, const core::EventSwitches& before, const core::Principal& principal,
                       const Request& request, std::string_view text) {
    const bool isDisplay = request.form->verb() == "DISPLAY";
    if (isDisplay ? !before.displayCommands : !before.commands && !events.enabled().commands) {
        return;
    }
    const std::string shown = withoutHash(std::string(text), request.option("PWHASH"));
    events.raise({core::eventQueue::command,
                  pcf::command::commandEvent,
                  pcf::event::mqscCommand,
                  {{pcf::id::commandContext, pcf::Group{{pcf::id::eventUser, principal.user}}},
                   {pcf::id::commandData, pcf::Group{{pcf::id::mqscText, shown}}}}});
}

/// Does nothing unless authority was lacking.
void raiseCommandRefused(core::Events& events, const core::Principal& principal, const Refusal& refusal) {
    if (refusal.reason() == Reason::NotAuthorized && events.enabled().authority) {
        events.raise({core::eventQueue::queueManager,
                      pcf::command::queueManagerEvent,
                      static_cast<std::int32_t>(refusal.reason()),
                      {{pcf::id::reasonQualifier, pcf::qualifier::commandNotAuthorized},
                       {pcf::id::user, principal.user},
                       {pcf::id::errorText, std::string(refusal.what())}}});
    }
}

/// Where a password's hash may start, or a password that was given by mistake.
std::optional<std::size_t> startOfSecret(std::string_view text) {
    const std::string upper = api::upperCased(text);
    for (const std::string_view word : {"PASSWORD(", "PASSWORD (", "PWHASH"}) {
        if (const std::size_t at = upper.find(word); at != std::string::npos) {
            return std::min(at, upper.find("PWHASH"));
        }
    }
    return std::nullopt;
}

/// A script's report may go to a log, so it shows each command only as far as its secret.
class RedactedReport {
public:
    void echo(const std::string& line) {
        const bool startsCommand = line[line.find_first_not_of(' ')] != ':';
        if (isHiding_ && !startsCommand) {
            return;
        }
        const std::optional<std::size_t> secret = startOfSecret(line);
        isHiding_ = secret.has_value();
        text_ += secret ? line.substr(0, *secret) + "...\n" : line;
    }

    void conclude(const std::string& command, Reply reply) {
        if (reply.hasSyntaxError() && startOfSecret(command)) {
            reply.records.erase(reply.records.begin()); // It quotes the command.
        }
        text_ += reply.text();
        isHiding_ = false;
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
    bool isHiding_ = false;
};

} // namespace

Administrator::Administrator(core::QueueManager& manager, Host& host, network::Network& network)
    : manager_(manager), host_(host), network_(network) {
    manager_.onCommand = [this](const core::Command& command) { answer(command); };
}

Administrator::~Administrator() {
    manager_.onCommand = nullptr;
}

ScriptResult Administrator::runScript(const core::Principal& principal, std::string_view script,
                                      OnExisting onExisting) {
    RedactedReport report;
    ScriptRun run({
        .execute = [&](const std::string& command) { return execute(principal, command, onExisting); },
        .echo = [&](const std::string& line) { report.echo(line); },
        .report = [&](const std::string& command, std::size_t, const Reply& reply) { report.conclude(command, reply); },
    });
    run.feed(script);
    run.finish();
    return {reportOpening(manager_.name()) + report.text() + run.summary(), run.exitCode()};
}

Reply Administrator::execute(const core::Principal& principal, std::string_view command, OnExisting onExisting,
                             const Later& later, std::size_t mostRecords) {
    network_.refresh();
    try {
        const Request request = parse(command);
        const Form& form = *request.form;
        if (!form.run) {
            const auto& [parameter, values] = form.when;
            throw notYetSupported(form.title + (parameter.empty() ? "" : " with this " + std::string(parameter)));
        }
        const core::EventSwitches switches = manager_.events().enabled();
        Reply reply = form.run({manager_, host_, network_, principal, onExisting, request, later, mostRecords});
        if (reply.records.empty() || reply.succeeded()) {
            raiseCommandEvent(manager_.events(), switches, principal, request, command);
        }
        return reply;
    } catch (ListingFull& full) {
        return std::move(full.reply);
    } catch (const SyntaxError& error) {
        return failure(error, command);
    } catch (const Refusal& refusal) {
        raiseCommandRefused(manager_.events(), principal, refusal);
        return failure(refusal);
    }
}

void Administrator::answer(const core::Command& command) {
    pcf::Message request;
    Escape escape;
    Reply reply;
    try {
        request = pcf::decode(command.data);
        escape = fromRequest(request);
        reply = execute(command.principal, escape.command, OnExisting::Fail,
                        [&manager = manager_, command, code = request.command, escape](const Reply& late) {
                            respond(manager, command, code, escape, late);
                        });
    } catch (const wire::WireError& error) {
        reply = failure({wire::Reason::CommandFailed, std::string("the command is not valid PCF: ") + error.what()});
    } catch (const Refusal& refusal) {
        reply = failure(refusal);
    }
    if (!reply.records.empty()) {
        respond(manager_, command, request.command, escape, reply);
    }
}

} // namespace orchard::admin
