#include "admin/administrator.hpp"

#include "audit.hpp"
#include "command_server.hpp"
#include "commands/listing.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::admin {

class Administrator::Running final : public Execution {
public:
    Running(const Administrator& owner, const core::Principal& principal, std::string_view command,
            OnExisting onExisting, core::Pace pace, Later later, std::size_t mostRecords)
        : principal_(principal), command_(command), later_(std::move(later)),
          job_{owner.manager_, owner.host_, owner.network_, principal_, onExisting, pace,
               request_,       later_,      mostRecords,    rest_,      isWaiting_} {}

    /// For one that has come as a message.
    void setOrigin(const wire::Descriptor& descriptor, std::optional<wire::pcf::Message> pcf) {
        message_ = descriptor;
        pcf_ = std::move(pcf);
    }

    bool isFinished() const override { return isFinished_; }
    bool isWaiting() const override { return isWaiting_ && !isFinished_; }

    Reply next() override {
        job_.network.refresh();
        core::Events& events = job_.manager.events();
        const core::Connection origin = events.stateOrigin(
            message_ ? wire::pcf::origin::message : wire::pcf::origin::script, message_ ? &*message_ : nullptr);
        isFinished_ = true;
        try {
            // From before the command, so that turning CMDEV off raises an event too.
            const core::EventSwitches switches = events.enabled();
            Reply part = rest_ ? std::exchange(rest_, nullptr)() : begin();
            isFinished_ = !rest_;
            // As soon as it is under way, because the client need not stay for the end.
            if ((part.records.empty() ? isFinished_ || isWaiting_ : part.succeeded()) &&
                !std::exchange(isAudited_, true) &&
                (request_.form->verb() == "DISPLAY" ? switches.displayCommands
                                                    : switches.commands || events.enabled().commands)) {
                raiseCommandEvent(job_.manager, principal_, request_, command_, pcf_);
            }
            return part;
        } catch (ListingFull& full) {
            return std::move(full.reply);
        } catch (const SyntaxError& error) {
            return failure(error, command_);
        } catch (const Refusal& refusal) {
            raiseCommandRefused(events, principal_, request_, refusal);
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
    std::optional<wire::Descriptor> message_;
    std::optional<wire::pcf::Message> pcf_;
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

std::unique_ptr<Execution> Administrator::start(const core::Command& message, std::string_view command,
                                                std::optional<wire::pcf::Message> pcf, Later later) {
    auto running = std::make_unique<Running>(*this, message.principal, command, OnExisting::Fail, core::Pace::InSlices,
                                             std::move(later), SIZE_MAX);
    running->setOrigin(message.descriptor, std::move(pcf));
    return running;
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
