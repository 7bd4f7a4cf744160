// Input: a PCF message. It is decoded, read as a response, and carried out as a command.

#include "administered.hpp"
#include "fuzz.hpp"

#include <admin/escape.hpp>

namespace orchard::fuzz {

void test(std::string_view input) {
    wire::pcf::Message message;
    try {
        message = wire::pcf::decode(input);
    } catch (const wire::WireError&) {
        return;
    }
    for (const wire::ByteOrder order : {wire::ByteOrder::Big, wire::ByteOrder::Little}) {
        // Bytes are compared, because writing pads the strings of a list to one length.
        const std::string bytes = wire::pcf::encode(message, order);
        require(wire::pcf::encode(wire::pcf::decode(bytes), order) == bytes, "a message reads back");
    }
    admin::Reply reply;
    admin::addResponse(reply, message);
    for (const admin::ReplyForm form : {admin::ReplyForm::Text, admin::ReplyForm::Fields}) {
        require(admin::toResponses(reply, form).back().last, "the responses to a command end");
    }
    MemoryStore store;
    Administered broker(store);
    const char* replies = "SYSTEM.DEFAULT.LOCAL.QUEUE";
    broker.manager.onCommand({broker.principal, {.replyToQueue = replies}, std::string(input)});
    broker.sync();
}

} // namespace orchard::fuzz
