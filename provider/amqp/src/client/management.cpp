#include "client/management.hpp"

#include "client/receiver_link.hpp"
#include "mapping/codec.hpp"
#include "mapping/decoder.hpp"

#include <nlohmann/json.hpp>

namespace orchard::amqp {
namespace {

constexpr const char* managementAddress = "activemq.management";
constexpr const char* attempt = "cannot ask activemq.management";

/// Receives the answers, from a temporary queue that the broker makes for this link.
class Replies final : public ReceiverLink {
public:
    explicit Replies(Channel& channel)
        : ReceiverLink{channel, {.receives = true, .attempt = attempt, .describe = &describe}} {}

    const std::string& address() const { return address_; }

private:
    static void describe(pn_terminus_t* source) {
        pn_terminus_set_dynamic(source, true);
        pn_terminus_set_expiry_policy(source, PN_EXPIRE_WITH_LINK);
    }

    void attached() override {
        const char* given = pn_terminus_get_address(pn_link_remote_source(get()));
        address_ = given != nullptr ? given : "";
    }

    std::string address_;
};

class Requests final : public Link {
public:
    explicit Requests(Channel& channel) : Link{channel, {.attempt = attempt, .describe = &describe}} {}

    void ask(const std::string& resource, std::string_view attribute, const std::string& replyTo) {
        std::string bytes;
        Writer writer{bytes};
        writer.describe(Descriptor::Properties);
        writer.beginList();
        writer.null(); // message-id
        writer.null(); // user-id
        writer.string(managementAddress, {});
        writer.null(); // subject
        writer.string(replyTo, "the reply address");
        writer.end();
        writer.describe(Descriptor::ApplicationProperties);
        writer.beginMap();
        writer.string("_AMQ_ResourceName", {});
        writer.string(resource, "the subscription's name");
        writer.string("_AMQ_Attribute", {});
        writer.string(attribute, {});
        writer.end();
        writer.describe(Descriptor::Value);
        writer.string(nlohmann::json::array().dump(), {}); // No arguments.
        transfer(bytes);
    }

private:
    static void describe(pn_terminus_t* target) {
        describeNode(target, managementAddress, {capabilityOf(NodeKind::Queue)});
    }

    void updated(pn_delivery_t* delivery) override {
        if (pn_delivery_remote_state(delivery) == PN_REJECTED) {
            refused(Condition{pn_disposition_condition(pn_delivery_remote(delivery))});
        }
    }
};

class Inquiry {
public:
    Inquiry(Lock& lock, Channel& channel, std::string resource)
        : lock_{lock}, channel_{channel}, resource_{std::move(resource)}, replies_{channel}, requests_{channel} {
        replies_.openNow(lock);
        requests_.openNow(lock);
    }

    template <class Value>
    Value attribute(std::string_view name) {
        const jms::Message reply = exchange(name);
        const std::string body = reply.getBody<std::string>();
        try {
            if (reply.getBooleanProperty("_AMQ_OperationSucceeded")) {
                return nlohmann::json::parse(body).at(0).get<Value>();
            }
        } catch (const nlohmann::json::exception&) {
            // The text below shows what came.
        }
        fail(Reason::UnexpectedError, "{}: it answered {}", attempt, body);
    }

private:
    jms::Message exchange(std::string_view attribute) {
        Transport& transport = channel_.transport();
        requireOpen();
        replies_.grant(false);
        requests_.ask(resource_, attribute, replies_.address());
        channel_.awaitAnswer(
            lock_, [this] { return !replies_.arrived().empty() || !replies_.isAttached() || !requests_.isAttached(); },
            Clock::now() + transport.timeout());
        requireOpen();
        if (replies_.arrived().empty()) {
            fail(Reason::UnexpectedError, "{}: it did not answer within CONNECTTIMEOUT", attempt);
        }
        return Decoder{transport.addresses(), jms::Queue{managementAddress}}.decode(
            replies_.takeOldest(Outcome::Accepted));
    }

    void requireOpen() {
        replies_.throwFault();
        requests_.throwFault();
    }

    Lock& lock_;
    Channel& channel_;
    const std::string resource_;
    Replies replies_;
    Requests requests_;
};

} // namespace

QueueStatus inquireQueue(Lock& lock, Channel& channel, const std::string& queue) {
    Inquiry inquiry{lock, channel, "queue." + queue};
    QueueStatus status{.address = inquiry.attribute<std::string>("address")};
    status.consumers = inquiry.attribute<std::int64_t>("consumerCount");
    status.messages = inquiry.attribute<std::int64_t>("messageCount"); // Last, so that it is as fresh as can be.
    return status;
}

} // namespace orchard::amqp
