#include "kit/provider.hpp"

#include <orchard/broker.hpp>
#include <server/passwords.hpp>

namespace kit {

struct Provider::State {
    jms::Queue defineQueue(const std::string& attributes) {
        const std::string name = "Q" + std::to_string(++made);
        broker.runMqsc("DEFINE QLOCAL(" + name + ") " + attributes);
        return jms::Queue{name};
    }

    orchard::EmbeddedBroker broker;
    int made = 0;
};

Provider::Provider() : state_{std::make_unique<State>()} {}

Provider::~Provider() = default;

jms::ConnectionFactory Provider::factory() const {
    return state_->broker.connectionFactory();
}

jms::ConnectionFactory Provider::factoryWithClientId(const std::string& clientId) const {
    jms::ConnectionFactory result = factory();
    result.setProperty("CLIENTID", clientId);
    return result;
}

jms::Queue Provider::queue() {
    return state_->defineQueue("");
}

jms::Topic Provider::topic() {
    return jms::Topic{"conformance/" + std::to_string(++state_->made)};
}

jms::Queue Provider::fullQueue() {
    return state_->defineQueue("MAXDEPTH(0)");
}

jms::Queue Provider::queueThatFailsAtCommit() {
    jms::Queue queue = fullQueue();
    queue.setProperty("PUTASYNCALLOWED", "YES");
    return queue;
}

jms::Queue Provider::missingQueue() const {
    return jms::Queue{"NO.SUCH.QUEUE"};
}

bool Provider::requireLogin(const std::string& user, const std::string& password) {
    const auto hash = orchard::server::hashPassword(password, orchard::core::PasswordHash::fewestRounds);
    state_->broker.runMqsc("SET USER('" + user + "') GROUPS('mqm') PWHASH('" + hash.text() + "')\n" +
                           "DEFINE AUTHINFO(LOGIN) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED) FAILDLAY(0)\n" +
                           "ALTER QMGR CONNAUTH(LOGIN)");
    return true;
}

void Provider::restart() {
    state_->broker.restart();
}

} // namespace kit
