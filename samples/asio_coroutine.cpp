// An Asio coroutine publishes a quote for each order. Run it in this folder; Ctrl+C stops it.
#include <orchard/asio.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;

namespace {

asio::awaitable<void> quote(jms::AsyncConsumer& orders, jms::AsyncProducer& quotes) {
    while (true) {
        const std::vector<jms::Message> batch = co_await orders.asyncReceiveBatch(100, asio::use_awaitable);
        for (const jms::Message& order : batch) {
            const jms::TextMessage answer{order.getBody<std::string>() + " cost 1.25"};
            co_await quotes.asyncSend(answer, asio::use_awaitable);
        }
        batch.back().acknowledge(); // All of them, and only now, so that a crash loses no order.
    }
}

} // namespace

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    jms::Session receiving = connection.createSession(jms::SessionMode::ClientAcknowledge);
    jms::Session sending = connection.createSession();

    asio::io_context loop;
    jms::AsyncConsumer orders{loop.get_executor(),
                              receiving.createConsumer(directory.lookup<jms::Queue>("jms/Orders"))};
    jms::AsyncProducer quotes{loop.get_executor(), sending.createProducer(directory.lookup<jms::Topic>("jms/Quotes"))};
    connection.start();

    asio::cancellation_signal stop;
    asio::signal_set signals{loop, SIGINT, SIGTERM};
    signals.async_wait([&](const asio::error_code&, int) { stop.emit(asio::cancellation_type::terminal); });
    asio::co_spawn(
        loop, quote(orders, quotes),
        asio::bind_cancellation_slot(stop.slot(), [](const std::exception_ptr& end) { std::rethrow_exception(end); }));
    std::cerr << "listening\n";
    loop.run();
} catch (const asio::system_error& error) {
    std::cerr << error.what() << '\n';
    return error.code() == asio::error::operation_aborted ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
