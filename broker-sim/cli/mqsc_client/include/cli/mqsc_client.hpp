#pragma once

#include <admin/reply.hpp>
#include <orchard/jms/connection.hpp>
#include <orchard/jms/connection_factory.hpp>

namespace orchard::cli {

/// Carries MQSC commands to a queue manager's command queue, as PCF escape messages. Throws jms::JMSException.
class MqscClient {
public:
    static constexpr std::chrono::seconds usualWait{60};

    explicit MqscClient(jms::ConnectionFactory factory, std::chrono::seconds wait = usualWait);

    /// One command, with its lines joined. A refusal is a reply. After an exception its outcome is unknown.
    admin::Reply run(std::string_view command);

private:
    std::chrono::seconds wait_;
    jms::Connection connection_;
    jms::Session session_;
    jms::TemporaryQueue replyQueue_;
    jms::MessageProducer requests_;
    jms::MessageConsumer responses_;
};

} // namespace orchard::cli
