#pragma once

#include <admin/reply.hpp>
#include <orchard/jms/connection.hpp>
#include <orchard/jms/connection_factory.hpp>

#include <functional>

namespace orchard::cli {

/// Carries MQSC commands to a queue manager's command queue, as PCF escape messages. Throws jms::JMSException.
class MqscClient {
public:
    explicit MqscClient(jms::ConnectionFactory factory, std::chrono::seconds wait = std::chrono::minutes{1});

    /// Runs one command, whose lines are already joined. A refused command is a reply, not an exception. After an
    /// exception, the outcome is unknown. `onPart` gets the records of a long reply as they come, and the result then
    /// has only the rest.
    admin::Reply run(std::string_view command, const std::function<void(const admin::Reply&)>& onPart = nullptr);
    /// If not, it has commands that Orchard does not know, and answers only in text.
    bool isOrchard() const { return connection_.getMetaData().getJMSProviderName() == "Orchard"; }

private:
    std::chrono::seconds wait_;
    jms::Connection connection_;
    jms::Session session_;
    jms::TemporaryQueue replyQueue_;
    jms::MessageProducer requests_;
    jms::MessageConsumer responses_;
};

} // namespace orchard::cli
