#include "kit/kit.hpp"

namespace kit {

jms::Timestamp now() {
    return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

void awaitTime(jms::Timestamp time) {
    std::this_thread::sleep_until(time + 1ms);
}

Client::Client(const jms::ConnectionFactory& factory, SessionMode mode)
    : connection{factory.createConnection()}, session{connection.createSession(mode)} {
    connection.start();
}

void Client::send(const jms::Destination& destination, const QString& words) const {
    const jms::MessageProducer producer = session.createProducer(destination);
    for (const QString& word : words.split(' ')) {
        producer.send(jms::TextMessage{word.toStdString()});
    }
}

jms::Message Client::echo(const jms::Queue& queue, jms::OutgoingMessage message) const {
    session.createProducer(queue).send(message.get());
    return take(session.createConsumer(queue));
}

QString label(const jms::Message& message) {
    return QString::fromStdString(message.getBody<std::string>()) + (message.getJMSRedelivered() ? "*" : "");
}

jms::Message take(const jms::MessageConsumer& consumer) {
    if (std::optional<jms::Message> message = consumer.receive(patience)) {
        return *message;
    }
    throw std::runtime_error("no message arrived");
}

QString next(const jms::MessageConsumer& consumer, int count) {
    QStringList labels;
    while (labels.size() < count) {
        const std::optional<jms::Message> message = consumer.receive(patience);
        if (!message) {
            break;
        }
        labels += label(*message);
    }
    return labels.join(' ');
}

QString drain(const jms::MessageConsumer& consumer) {
    QStringList labels;
    while (const std::optional<jms::Message> message = consumer.receiveNoWait()) {
        labels += label(*message);
    }
    return labels.join(' ');
}

QString drain(const jms::ConnectionFactory& factory, const jms::Queue& queue) {
    return drain(Client{factory}.session.createConsumer(queue));
}

QString numbers(int count) {
    QStringList words;
    for (int number = 0; number < count; ++number) {
        words += QString::number(number);
    }
    return words.join(' ');
}

QString sorted(const QString& words) {
    QStringList list = words.split(' ', Qt::SkipEmptyParts);
    std::sort(list.begin(), list.end(),
              [](const QString& a, const QString& b) { return std::pair{a.size(), a} < std::pair{b.size(), b}; });
    return list.join(' ');
}

void Gate::open() {
    const std::lock_guard lock{mutex_};
    open_ = true;
    changed_.notify_all();
}

bool Gate::await(std::chrono::milliseconds limit) {
    std::unique_lock lock{mutex_};
    return changed_.wait_for(lock, limit, [this] { return open_; });
}

void Log::add(const QString& entry) {
    const std::lock_guard lock{mutex_};
    entries_ += entry;
    changed_.notify_all();
}

QString Log::await(int count) {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, patience, [&] { return entries_.size() >= count; });
    return entries_.join(' ');
}

jms::MessageListener Log::listener() {
    return [this](const jms::Message& message) { add(label(message)); };
}

Task::Task(std::function<void()> work)
    : thread_{[this, work = std::move(work)] {
          try {
              work();
          } catch (...) {
              error_ = std::current_exception();
          }
          done_.open();
      }} {}

Task::~Task() {
    if (!done_.await()) {
        qFatal("A thread of the test hangs.");
    }
    thread_.join();
}

bool Task::finishes(std::chrono::milliseconds limit) {
    if (!done_.await(limit)) {
        return false;
    }
    if (error_) {
        std::rethrow_exception(error_);
    }
    return true;
}

void Overlap::pass() {
    if (++inside_ > 1) {
        happened_ = true;
    }
    std::this_thread::sleep_for(2ms);
    --inside_;
}

QString attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const jms::IllegalStateException&) {
        return "refused";
    } catch (const std::exception& error) {
        return error.what();
    }
    return "done";
}

} // namespace kit
