#include "kit/kit.hpp"

#include <deque>

using namespace kit;

class RequesterTest : public QObject {
    Q_OBJECT

    std::optional<Provider> provider_;
    jms::Queue service_;

    static void answer(const Client& server, const jms::Message& request, const std::string& correlationId) {
        jms::TextMessage reply{"re:" + request.getBody<std::string>()};
        reply.setJMSCorrelationID(correlationId);
        server.session.createProducer(request.getJMSReplyTo().value()).send(reply);
    }

private slots:
    void init() { service_ = provider_.emplace().queue(); }

    void eachCallerGetsItsOwnReplyWhateverTheirOrder() {
        const Client server{provider_->factory()};
        const jms::MessageConsumer requests = server.session.createConsumer(service_);
        const jms::Requester requester{Client{provider_->factory()}.connection};
        Log log;
        std::deque<Task> callers;
        for (const char* word : {"a", "b", "c", "d"}) {
            callers.emplace_back([&, word] {
                log.add(word + label(requester.request(service_, jms::TextMessage{word}, patience).value()));
            });
        }
        const std::array taken{take(requests), take(requests), take(requests), take(requests)};
        for (const int index : {2, 0, 3, 1}) {
            QCOMPARE(taken.at(index).getJMSReplyTo(), taken[0].getJMSReplyTo());
            answer(server, taken.at(index), taken.at(index).getJMSMessageID());
        }
        QCOMPARE(sorted(log.await(4)), "are:a bre:b cre:c dre:d");
    }

    void aLateReplyDoesNotAnswerTheNextRequest() {
        const Client server{provider_->factory()};
        const jms::MessageConsumer requests = server.session.createConsumer(service_);
        const jms::Requester requester{Client{provider_->factory()}.connection};
        QVERIFY(!requester.request(service_, jms::TextMessage{"late"}, moment));
        requests.setMessageListener([&](const jms::Message& request) {
            answer(server, request, request.getJMSCorrelationID().value_or(request.getJMSMessageID()));
        });
        jms::TextMessage named{"named"};
        named.setJMSCorrelationID("order-7");
        QCOMPARE(label(requester.request(service_, named, patience).value()), "re:named");
    }

    void aCloseEndsEveryWait() {
        const Client server{provider_->factory()};
        const jms::MessageConsumer requests = server.session.createConsumer(service_);
        const jms::Requester requester{Client{provider_->factory()}.connection};
        Log log;
        const auto ask = [&] {
            log.add(attempt([&] { requester.request(service_, jms::TextMessage{"x"}, 2 * patience); }));
        };
        const Task first{ask}, second{ask};
        QCOMPARE(next(requests, 2), "x x");
        requester.close();
        QCOMPARE(log.await(2), "refused refused");
    }
};

QTEST_GUILESS_MAIN(RequesterTest)
#include "requester_test.moc"
