#pragma once

#include "core/objects/objects.hpp"
#include "pcf/commands.hpp"

namespace orchard::admin {

struct Translation {
    const PcfCommand* command = nullptr;
    std::string mqsc;
};

/// The MQSC command that a PCF command stands for. Throws core::Refusal, with the reason that MQ documents.
Translation translate(const wire::pcf::Message& request, const core::Objects& objects);

} // namespace orchard::admin
