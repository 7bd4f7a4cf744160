// What a queue manager may answer the client, in either dialect: the answer to the offer decides which.
//
// An input is a digit that chooses what the program does, and then segments. In front of each stand the separator and
// the number of segments that the client sends before it. With ORCHARD_FUZZ_RECORD=PORT, the queue manager on that
// loopback port answers instead, and its answers are printed in this form, as a seed. It needs a queue Q, and
// a name other than QM1, whose local socket this program then takes.
#include "fuzz.hpp"

#include <net/socket.hpp>
#include <orchard/jms.hpp>
#include <wire/segment_reader.hpp>

#include <future>
#include <list>
#include <thread>

#include <unistd.h>

namespace orchard::fuzz {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::string_view separator = "\n|\n";

const std::string& managerName() {
    static const std::string name =
        std::getenv("ORCHARD_FUZZ_RECORD") != nullptr ? "QM1" : "FUZZ" + std::to_string(getpid());
    return name;
}

/// The queue manager's side of all the client's sockets. It answers on the one that spoke last.
class Manager {
public:
    /// Returns how many segments have come, once there is news or at the deadline. Throws net::NetworkError.
    int listen(Clock::time_point deadline) {
        std::vector<pollfd> wanted{{listener().get(), POLLIN, 0}};
        for (const Client& client : clients_) {
            wanted.push_back({client.stream.descriptor(), POLLIN, 0});
        }
        net::pollUntil(wanted, deadline);
        if (net::Descriptor accepted = net::accept(listener())) {
            clients_.push_back({net::Stream(std::move(accepted))});
        }
        int count = 0;
        for (Client& client : clients_) {
            const std::span<char> space = client.input.space();
            const std::size_t size = client.stream.read(space);
            heard_.append(space.data(), size);
            for (client.input.filled(size); client.input.next(); ++count) {
                speaker_ = &client;
            }
        }
        return count;
    }

    void say(std::string_view bytes) {
        if (speaker_ != nullptr) {
            speaker_->stream.write(bytes);
        }
    }
    std::string takeHeard() { return std::exchange(heard_, {}); }

    static const net::Descriptor& listener() {
        static const net::Descriptor socket = net::listenLocal(managerName());
        return socket;
    }

private:
    struct Client {
        net::Stream stream;
        wire::SegmentReader input{1 << 20};
    };
    std::list<Client> clients_;
    Client* speaker_ = nullptr;
    std::string heard_;
};

void replay(std::string_view input) {
    Manager manager;
    int heard = 0;
    for (std::size_t at = input.find(separator); at != std::string_view::npos;) {
        const std::size_t start = at + separator.size();
        at = input.find(separator, start);
        const std::string_view piece = input.substr(start, at - start);
        if (piece.size() <= 8) {
            continue;
        }
        const int awaited = piece.front() & 0xF;
        for (const auto deadline = Clock::now() + 20ms; heard < awaited && Clock::now() < deadline;) {
            heard += manager.listen(deadline);
        }
        heard = std::max(heard - awaited, 0);
        std::string segment(piece.substr(1));
        wire::Writer(segment, wire::ByteOrder::Big).patch(4, segment.size(), wire::ByteOrder::Big);
        manager.say(segment);
    }
    manager.listen(Clock::now() + 2ms);
}

void record(const char* port) {
    Manager manager;
    net::Stream upstream(net::connectTcp(net::parseAddress("127.0.0.1:" + std::string(port)), Clock::now() + 10s));
    std::string bytes;
    for (int heard = 0;;) {
        heard += manager.listen(Clock::now() + 1ms);
        upstream.write(manager.takeHeard());
        std::array<char, 4096> space{};
        bytes.append(space.data(), upstream.read(space));
        while (bytes.size() >= 8) {
            const std::size_t size = wire::Reader(std::string_view(bytes).substr(4), wire::ByteOrder::Big).int32();
            if (size > bytes.size()) {
                break;
            }
            std::cout << separator << std::exchange(heard, 0) << bytes.substr(0, size) << std::flush;
            manager.say(bytes.substr(0, size));
            bytes.erase(0, size);
        }
    }
}

void use(const jms::ConnectionFactory& factory, int program, std::chrono::milliseconds patience) {
    const jms::JMSContext context =
        factory.createContext(program == 0 ? jms::SessionMode::Transacted : jms::SessionMode::AutoAcknowledge);
    const jms::Queue queue{"Q"};
    if (program == 0) {
        context.createProducer().setProperty("size", 7).send(queue, "text");
        context.commit();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        consumer.receive(patience);
        context.rollback();
        consumer.receiveNoWait();
        context.commit();
    } else if (program == 1) {
        const jms::Topic topic{"topic://prices?readAheadAllowed=1&putAsyncAllowed=1&persistence=1"};
        const jms::JMSConsumer consumer = context.createConsumer(topic);
        context.createProducer().send(topic, "1").send(topic, "2");
        consumer.receive(patience);
        const auto done = std::make_shared<std::promise<void>>();
        consumer.setMessageListener([done, first = true](const jms::Message&) mutable {
            if (std::exchange(first, false)) {
                done->set_value();
            }
        });
        done->get_future().wait_for(patience);
    } else if (program == 2) {
        const jms::TemporaryQueue own = context.createTemporaryQueue();
        context.createProducer().send(own, "text");
        for (const jms::Message& message : context.createBrowser(own)) {
            message.getPropertyNames();
        }
    } else {
        context.createDurableConsumer(jms::Topic{"prices"}, "audit").close();
        context.unsubscribe("audit");
    }
    context.close();
}

} // namespace

void test(std::string_view input) {
    if (input.empty()) {
        return;
    }
    const char* port = std::getenv("ORCHARD_FUZZ_RECORD");
    if (port != nullptr) {
        std::cout << input.front();
    }
    Manager::listener();
    const std::jthread manager([&](const std::stop_token& stop) {
        try {
            port != nullptr ? record(port) : replay(input);
        } catch (const net::NetworkError&) {
            // The client has left.
        }
        while (!stop.stop_requested()) {
            net::accept(Manager::listener());
            std::this_thread::sleep_for(100us);
        }
    });
    jms::ConnectionFactory factory;
    factory.setProperty("TRANSPORT", "BIND");
    factory.setProperty("QMANAGER", port != nullptr ? "" : managerName());
    factory.setProperty("CLIENTID", "id");
    factory.setProperty("CLIENTRECONNECTOPTIONS", "DISABLED");
    try {
        use(factory, input.front() & 3, port != nullptr ? 10s : 20ms);
    } catch (const jms::JMSException&) {
        // Any reply may fail a call, but only with this.
    }
}

} // namespace orchard::fuzz
