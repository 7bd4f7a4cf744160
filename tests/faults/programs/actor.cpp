// One client of the fault run: `faults.actor ROLE NAME SERVERS SEED RELEASE`. It works until its standard input ends,
// and writes what it does to standard output in the form of faults/history.hpp. A byte of input spurs a publisher.

#include <orchard/jms.hpp>

#include <array>
#include <random>
#include <sstream>
#include <thread>

#include <poll.h>
#include <unistd.h>

namespace {

namespace jms = orchard::jms;
using namespace std::chrono_literals;
using jms::SessionMode;

/// One write, so that a kill leaves no half line.
void note(const auto&... words) {
    std::ostringstream line;
    line << std::chrono::steady_clock::now().time_since_epoch().count();
    ((line << ' ' << words), ...) << '\n';
    if (::write(STDOUT_FILENO, line.view().data(), line.view().size()) < 0) {
        std::_Exit(EXIT_FAILURE);
    }
}

bool goesOnAfter(int milliseconds) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    return ::poll(&input, 1, milliseconds) == 0;
}

/// Most are small, and some take several segments.
std::string bodyOf(const std::string& stream, std::int64_t number) {
    std::string body;
    while (std::ssize(body) < (number % 50 == 0 ? 100'000 : 20 + number * 37 % 2000)) {
        body += stream + ":" + std::to_string(number) + ":" + std::to_string(body.size()) + " ";
    }
    return body;
}

/// A producer that has reconnected while its anchor is between DELETE and DEFINE is refused, and nothing else may be.
void noteUnlessAnchorIsAbsent(const jms::JMSException& error) {
    constexpr int unknownObjectName = 2085;
    if (error.reason() != unknownObjectName) {
        note("error", error.what());
    }
}

/// Whether it is unknown if the call took effect, which the run allows only in standard mode.
bool noteIfInterrupted(const jms::JMSException& error) {
    constexpr int callInterrupted = 2549;
    if (error.reason() == callInterrupted) {
        note("interrupted");
    }
    return error.reason() == callInterrupted;
}

enum class Ending { Committed, RolledBack, InDoubt };

class Actor {
public:
    Actor(std::string role, std::string name, const std::string& servers, unsigned seed, int release)
        : role_(std::move(role)), name_(std::move(name)), random_(seed), release_(release),
          isSlow_(role_ == "clones-slow") {
        if (isSlow_) {
            role_ = upTo(2) == 0 ? "clones-auto" : upTo(1) == 0 ? "clones-client" : "clones-transacted";
        }
        factory_.setProperty(servers.starts_with('/') ? "CCDTURL" : "CONNECTIONNAMELIST", servers);
        if (servers.find(',') != std::string::npos) {
            factory_.setProperty("CONNECTTIMEOUT", 3); // The first may be paused.
        }
        factory_.setProperty("CLIENTRECONNECTOPTIONS", "ANY");
        factory_.setProperty("CLIENTID", "run");
        factory_.setProperty("CLONESUP", "ENABLED");
        factory_.setProperty("BROKERPUBQ", "ANCHOR");
        if (release_ > 0) {
            factory_.setProperty("SUBCHANGE", "REPLACE");
        }
        const char* readAhead = !isSlow_ && upTo(2) == 0 ? "NO" : "YES";
        topic_.setProperty("READAHEADALLOWED", readAhead);
        ledger_.setProperty("READAHEADALLOWED", readAhead);
    }

    void run() {
        while (!attach()) {
            std::this_thread::sleep_for(50ms);
        }
        note("unknown"); // tells the run that this process is at work
        if (role_ == "send" || role_ == "send-async") {
            sendSingly();
        } else if (role_ == "send-transacted") {
            sendInTransactions();
        } else if (role_ == "clones-auto") {
            listen();
        } else {
            consume();
        }
        connection_.close();
    }

private:
    int upTo(int most) { return std::uniform_int_distribution(0, most)(random_); }

    /// A publisher slows to a trickle unless it is spurred, or a busy machine would never work off the backlog.
    bool sendsMoreAfter(int milliseconds) {
        if (goesOnAfter(burst_-- > 0 ? milliseconds : 200)) {
            return true;
        }
        burst_ = burstLength;
        std::array<char, 64> spurs{};
        return ::read(STDIN_FILENO, spurs.data(), spurs.size()) > 0;
    }

    /// A first connection is not retried by the library, and the broker may be down just now.
    bool attach() try {
        const bool isTransacted = role_.ends_with("transacted") || role_ == "relay" || role_ == "ledger";
        connection_ = factory_.createConnection();
        session_ = connection_.createSession(isTransacted               ? SessionMode::Transacted
                                             : role_ == "clones-client" ? SessionMode::ClientAcknowledge
                                                                        : SessionMode::AutoAcknowledge);
        if (role_.starts_with("send")) {
            producer_ = session_.createProducer(topic_);
        } else if (role_ == "ledger") {
            consumer_ = session_.createConsumer(ledger_);
        } else {
            consumer_ = session_.createDurableConsumer(topic_, sink(), selector());
            producer_ = session_.createProducer(ledger_);
        }
        connection_.setExceptionListener([](const jms::JMSException& error) {
            if (!std::string_view(error.what()).ends_with("threw: poison")) {
                note("error", error.what());
            }
        });
        connection_.start();
        return true;
    } catch (const jms::JMSException&) {
        return false;
    }

    std::string sink() const { return role_.substr(0, role_.find('-')); }

    /// Each release has its own, and all of them choose every message.
    std::string selector() const { return release_ > 0 ? "number > -" + std::to_string(release_) : ""; }

    /// Each release mends the one before, and has a bug of its own.
    bool isPoison(std::int64_t number) const { return role_ != "ledger" && number % 97 == 1 + release_ * 7 % 96; }

    /// A stream is a group, so that it stays in order among clones.
    jms::TextMessage make(const std::string& stream, std::int64_t number) const {
        jms::TextMessage message = session_.createTextMessage(bodyOf(stream, number));
        message.setStringProperty("JMSXGroupID", stream);
        message.setLongProperty("number", number);
        return message;
    }

    void sendSingly() {
        for (std::int64_t number = 1; sendsMoreAfter(upTo(3) == 0 ? upTo(60) : 0); ++number) {
            note("sending", name_, number, number);
            const auto confirm = [this, number](auto&&...) { note("sent", name_, number); };
            const auto refuse = [this, number](const jms::JMSException& error) {
                if (!noteIfInterrupted(error)) {
                    noteUnlessAnchorIsAbsent(error);
                    note("unsent", name_, number);
                }
            };
            try {
                if (role_ == "send") {
                    producer_.send(make(name_, number));
                    confirm();
                } else {
                    producer_.send(make(name_, number), {confirm, [refuse](auto&, auto& error) { refuse(error); }});
                }
            } catch (const jms::JMSException& error) {
                refuse(error);
            }
        }
    }

    /// The work is rolled back if it returns false, and some on purpose.
    Ending transact(const auto& work) {
        bool isCommitting = false;
        try {
            if (work() && upTo(5) != 0) {
                note("acknowledging");
                isCommitting = true;
                session_.commit();
                return Ending::Committed;
            }
        } catch (const jms::TransactionRolledBackException&) {
            return Ending::RolledBack;
        } catch (const jms::JMSException& error) {
            if (!noteIfInterrupted(error)) {
                throw;
            }
        }
        if (isCommitting) {
            return Ending::InDoubt;
        }
        session_.rollback();
        return Ending::RolledBack;
    }

    bool sendSome(std::int64_t& next) try {
        const std::int64_t first = next;
        for (int left = upTo(4); left >= 0; --left) {
            note("sending", name_, next, first);
            producer_.send(make(name_, next++));
        }
        return true;
    } catch (const jms::InvalidDestinationException& error) {
        noteUnlessAnchorIsAbsent(error);
        return false;
    }

    void sendInTransactions() {
        for (std::int64_t next = 1; sendsMoreAfter(upTo(40));) {
            const std::int64_t first = next;
            const Ending ending = transact([&] { return sendSome(next); });
            for (std::int64_t number = first; number < next && ending != Ending::InDoubt; ++number) {
                note(ending == Ending::Committed ? "sent" : "unsent", name_, number);
            }
        }
    }

    /// False for poison.
    bool take(const jms::Message& message) {
        const std::string stream = message.getStringProperty("JMSXGroupID").value_or("?");
        const std::int64_t number = message.getLongProperty("number");
        note("got", sink(), stream, number, message.getJMSRedelivered());
        if (message.getBody<std::string>() != bodyOf(stream, number)) {
            note("error", "changed body", stream, number);
        }
        if (role_ == "relay") {
            producer_.send(make(stream, number));
        }
        // Long enough for the broker to take back what was read ahead.
        if (isSlow_ && upTo(10) == 0 && std::chrono::steady_clock::now() > nextStall_) {
            std::this_thread::sleep_for(600ms);
            nextStall_ = std::chrono::steady_clock::now() + 1s;
        }
        if (isPoison(number)) {
            note("failing");
        }
        return !isPoison(number);
    }

    void listen() {
        consumer_.setMessageListener([this](const jms::Message& message) {
            if (!take(message)) {
                note("returned");
                throw std::domain_error("poison");
            }
            note("unknown");
        });
        goesOnAfter(-1);
    }

    void consume() {
        while (goesOnAfter(0)) {
            std::optional<jms::Message> message = consumer_.receive(200ms);
            if (!message) {
                continue;
            }
            // Some batches stop at the poison, and others fail only at their end.
            const auto takeSome = [&, stopsAtPoison = upTo(1) == 0] {
                bool isSound = true;
                for (int left = upTo(20); message; message = left-- > 0 ? consumer_.receiveNoWait() : std::nullopt) {
                    isSound = take(*message) && isSound;
                    left = !isSound && stopsAtPoison ? 0 : left;
                }
                return isSound;
            };
            if (session_.getTransacted()) {
                const Ending ending = transact(takeSome);
                note(ending == Ending::Committed ? "acknowledged" : ending == Ending::InDoubt ? "unknown" : "returned");
            } else if (takeSome()) {
                acknowledge();
            } else {
                session_.recover();
                note("returned");
            }
        }
    }

    void acknowledge() const try {
        note("acknowledging");
        session_.acknowledge();
        note("acknowledged");
    } catch (const jms::TransactionRolledBackException&) { // the messages went back when the link was lost
        note("returned");
    } catch (const jms::JMSException& error) {
        noteIfInterrupted(error) ? note("unknown") : throw;
    }

    static constexpr int burstLength = 25;

    std::string role_;
    std::string name_;
    std::mt19937 random_;
    int release_;
    bool isSlow_;
    std::chrono::steady_clock::time_point nextStall_;
    int burst_ = burstLength;
    jms::ConnectionFactory factory_;
    jms::Topic topic_{"orders"};
    jms::Queue ledger_{"LEDGER"};
    jms::Connection connection_;
    jms::Session session_;
    jms::MessageProducer producer_;
    jms::MessageConsumer consumer_;
};

} // namespace

int main(int argc, char** argv) try {
    if (argc != 6) {
        throw std::invalid_argument("usage: faults.actor ROLE NAME SERVERS SEED RELEASE");
    }
    Actor(argv[1], argv[2], argv[3], static_cast<unsigned>(std::stoul(argv[4])), std::stoi(argv[5])).run();
} catch (const std::exception& error) {
    note("error", error.what());
    return EXIT_FAILURE;
}
