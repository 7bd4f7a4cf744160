#include "admin/administrator.hpp"

#include "command_server.hpp"
#include "commands/listing.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::admin {
namespace {

namespace pcf = wire::pcf;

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

} // namespace

class Administrator::Running final : public Execution {
public:
    Running(const Administrator& owner, const core::Principal& principal, std::string_view command,
            OnExisting onExisting, core::Pace pace, Later later, std::size_t mostRecords)
        : principal_(principal), command_(command), later_(std::move(later)),
          job_{owner.manager_, owner.host_, owner.network_, principal_, onExisting, pace,
               request_,       later_,      mostRecords,    rest_,      isWaiting_} {}

    bool isFinished() const override { return isFinished_; }
    bool isWaiting() const override { return isWaiting_ && !isFinished_; }

    Reply next() override {
        job_.network.refresh();
        core::Events& events = job_.manager.events();
        isFinished_ = true;
        try {
            const core::EventSwitches switches = events.enabled();
            Reply part = rest_ ? std::exchange(rest_, nullptr)() : begin();
            isFinished_ = !rest_;
            // As soon as it is under way, because the client need not stay for the end.
            if ((part.records.empty() ? isFinished_ || isWaiting_ : part.succeeded()) &&
                !std::exchange(isAudited_, true)) {
                raiseCommandEvent(events, switches, principal_, request_, command_);
            }
            return part;
        } catch (ListingFull& full) {
            return std::move(full.reply);
        } catch (const SyntaxError& error) {
            return failure(error, command_);
        } catch (const Refusal& refusal) {
            raiseCommandRefused(events, principal_, refusal);
            return failure(refusal);
        }
    }

private:
    Reply begin() {
        request_ = parse(command_);
        const Form& form = *request_.form;
        if (!form.run) {
            const auto& [parameter, values] = form.when;
            throw notYetSupported(form.title + (parameter.empty() ? "" : " with this " + std::string(parameter)));
        }
        return form.run(job_);
    }

    core::Principal principal_;
    std::string command_;
    Later later_;
    Request request_;
    std::function<Reply()> rest_;
    Job job_;
    bool isFinished_ = false;
    bool isWaiting_ = false;
    bool isAudited_ = false;
};

Administrator::Administrator(core::QueueManager& manager, Host& host, network::Network& network)
    : manager_(manager), host_(host), network_(network),
      commandServer_(std::make_unique<CommandServer>(manager, *this)) {}

Administrator::~Administrator() = default;

ScriptResult Administrator::runScript(const core::Principal& principal, std::string_view script,
                                      OnExisting onExisting) {
    ScriptExecution execution(*this, principal, script, onExisting, core::Pace::AtOnce);
    while (execution.goOn() != ScriptExecution::State::Ended) {
    }
    return execution.result();
}

std::unique_ptr<Execution> Administrator::start(const core::Principal& principal, std::string_view command,
                                                OnExisting onExisting, Later later, std::size_t mostRecords) {
    return std::make_unique<Running>(*this, principal, command, onExisting, core::Pace::InSlices, std::move(later),
                                     mostRecords);
}

std::unique_ptr<Execution> Administrator::start(const core::Principal& principal, std::string_view command,
                                                OnExisting onExisting, core::Pace pace) {
    return std::make_unique<Running>(*this, principal, command, onExisting, pace, nullptr, SIZE_MAX);
}

Reply Administrator::execute(const core::Principal& principal, std::string_view command, OnExisting onExisting) {
    Reply reply;
    for (const std::unique_ptr<Execution> execution = start(principal, command, onExisting, core::Pace::AtOnce);
         !execution->isFinished();) {
        reply.append(execution->next());
    }
    return reply;
}

} // namespace orchard::admin
