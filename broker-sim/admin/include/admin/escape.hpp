#pragma once

#include "admin/reply.hpp"
#include "wire/pcf.hpp"

/// MQSC inside PCF escape messages.
namespace orchard::admin {

enum class ReplyForm {
    Text,   ///< laid out as in the report; what any MQ program gets
    Fields, ///< Orchard's own: each value in a parameter of its own
};

struct Escape {
    std::string command;
    ReplyForm form = ReplyForm::Text;
};

wire::pcf::Message toRequest(const Escape& escape);
/// Takes an escape command. Throws core::Refusal if it is not whole.
Escape fromRequest(const wire::pcf::Message& request);

/// Gives at least one response, and each fits the smallest MAXMSGL.
std::vector<wire::pcf::Message> toResponses(const Reply& reply, ReplyForm form);
void addResponse(Reply& reply, const wire::pcf::Message& response);

} // namespace orchard::admin
