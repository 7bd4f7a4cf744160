#include "cli/mqsc_client.hpp"

#include <admin/escape.hpp>
#include <core/queue_manager.hpp>

namespace orchard::cli {
namespace {

jms::Connection connect(jms::ConnectionFactory& factory) {
    // The default model queue may be too small for a long display. Reconnecting would lose the reply queue.
    factory.setProperty("TEMPMODEL", "SYSTEM.MQSC.REPLY.QUEUE");
    factory.setProperty("TEMPQPREFIX", "AMQ.MQSC.*");
    factory.setProperty("CLIENTRECONNECTOPTIONS", "DISABLED");
    return factory.createConnection();
}

jms::Queue commandQueue() {
    jms::Queue queue{core::commandQueueName};
    queue.setProperty("TARGCLIENT", "MQ");
    queue.setProperty("PERSISTENCE", "NON");
    queue.setProperty("PUTASYNCALLOWED", "NO");
    return queue;
}

} // namespace

MqscClient::MqscClient(jms::ConnectionFactory factory, std::chrono::seconds wait)
    : wait_{wait}, connection_{connect(factory)}, session_{connection_.createSession()},
      replyQueue_{session_.createTemporaryQueue()}, requests_{session_.createProducer(commandQueue())},
      responses_{session_.createConsumer(replyQueue_)} {
    connection_.start();
}

admin::Reply MqscClient::run(std::string_view command, const std::function<void(const admin::Reply&)>& onPart) {
    const admin::ReplyForm form = isOrchard() ? admin::ReplyForm::Fields : admin::ReplyForm::Text;
    const std::string bytes = wire::pcf::encode(admin::toRequest({std::string{command}, form}), wire::ByteOrder::Big);
    jms::BytesMessage request = session_.createBytesMessage({bytes.data(), bytes.size()});
    request.setStringProperty("JMS_IBM_Format", wire::format::admin);
    request.setJMSReplyTo(replyQueue_);
    requests_.send(request);

    admin::Reply reply;
    for (bool last = false; !last;) {
        const std::optional<jms::Message> message = responses_.receive(wait_);
        if (!message) {
            throw jms::JMSException{
                fmt::format("the queue manager did not answer within {} seconds; its log may say why", wait_.count())};
        }
        const auto body = message->getBody<jms::Bytes>();
        const wire::pcf::Message response =
            wire::pcf::decode({reinterpret_cast<const char*>(body.data()), body.size()});
        admin::addResponse(reply, response);
        last = response.last;
        if (onPart && !last && reply.succeeded() && reply.records.size() > 1) {
            // The next response may have more fields of the last record.
            admin::Record open = std::move(reply.records.back());
            reply.records.pop_back();
            onPart(reply);
            reply.records = {std::move(open)};
        }
    }
    // Whoever prints a reply as it comes wants its text as it is.
    return form == admin::ReplyForm::Text && !onPart ? admin::withFieldsOfText(reply) : reply;
}

} // namespace orchard::cli
