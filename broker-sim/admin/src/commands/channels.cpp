// The commands that only channels between queue managers have.

#include "commands/families.hpp"
#include "commands/network.hpp"
#include "commands/object_types.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::admin {
namespace {

using core::ObjectKind;

network::ChannelControl& controlOf(const Job& job) {
    if (!isBetweenManagers(job)) {
        job.authorize(core::Right::Control, ObjectKind::Channel, job.name());
        throw core::Refusal(core::Reason::ObjectTypeError, "Channel {} is for clients",
                            requireObject(job, ObjectKind::Channel, job.name()).name);
    }
    return job.network.channels();
}

std::optional<std::int32_t> numberOption(const Job& job, std::string_view name) {
    const std::optional<std::int64_t> number = api::parseInteger(job.request.option(name));
    return number ? std::optional(static_cast<std::int32_t>(*number)) : std::nullopt;
}

Reply pingChannel(const Job& job) {
    const auto report = [name = job.name(), later = job.later,
                         &log = job.manager.env().log](const std::optional<std::string>& fault) {
        const std::string text = fmt::format("Ping of channel {}{}", name, fault ? " failed: " + *fault : " complete");
        if (later) {
            later(fault ? failure({core::Reason::ChannelNotAvailable, text}) : success(8020, text + '.'));
        } else {
            log(fault ? core::Severity::Warning : core::Severity::Info, text);
        }
    };
    controlOf(job).ping(job.name(), static_cast<std::size_t>(numberOption(job, "DATALEN").value_or(16)), report);
    return job.later ? Reply()
                     : success(Skipped, "This script cannot wait for the ping, so its outcome goes to the log.");
}

Reply reset(const Job& job) {
    controlOf(job).reset(job.name(), numberOption(job, "SEQNUM").value_or(1));
    return success(8023, "Orchard channel reset.");
}

Reply resolve(const Job& job) {
    const std::optional<std::int32_t> last = numberOption(job, "SEQNUM");
    if (job.request.option("ACTION") == "COMMIT") {
        controlOf(job).commitDoubt(job.name(), last);
    } else if (last) {
        throw core::Refusal(core::Reason::CommandFailed, "SEQNUM goes with ACTION(COMMIT) only");
    } else {
        controlOf(job).backOutDoubt(job.name());
    }
    return success(8025, "Orchard channel resolved.");
}

} // namespace

bool isBetweenManagers(const Job& job) {
    const core::Definition* defined = job.manager.objects().find(ObjectKind::Channel, job.name());
    if (defined != nullptr ? defined->is(Attr::CHLTYPE, "SVRCONN") : !job.network.channels().has(job.name())) {
        return false;
    }
    job.authorize(core::Right::Control, ObjectKind::Channel, job.name());
    return true;
}

void addChannelCommands(std::vector<Form>& forms) {
    forms.push_back({.verb = "PING",
                     .object = "CHANNEL",
                     .options = {{"DATALEN", {core::ValueType::Number, 16, 32000}}},
                     .run = pingChannel});
    forms.push_back({.verb = "RESET",
                     .object = "CHANNEL",
                     .options = {{"SEQNUM", {core::ValueType::Number, 1, aCount.most}}},
                     .run = reset});
    forms.push_back({.verb = "RESOLVE",
                     .object = "CHANNEL",
                     .options = {{"ACTION", oneOf("COMMIT BACKOUT")}, {"SEQNUM", aCount}},
                     .required = {"ACTION"},
                     .run = resolve});
}

} // namespace orchard::admin
