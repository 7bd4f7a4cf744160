#undef signals // Qt's keyword is the name of a field in the wire structures.

#include <multicast/interest.hpp>
#include <multicast/mailbox.hpp>
#include <multicast/seal.hpp>
#include <multicast/sink.hpp>

#include <QTest>
#include <openssl/evp.h>

using namespace orchard;
using namespace orchard::multicast;
using namespace std::chrono_literals;

namespace {

const std::string key(32, 'k');

bool opens(Opener& opener, std::string bytes) {
    return opener.open(bytes.data(), bytes.size()).has_value();
}

std::string encoded(const Datagram& datagram) {
    std::string bytes;
    encode(datagram, bytes);
    return bytes;
}

constexpr int envelopeSize = 36, tagSize = 16;

/// Decrypts a datagram, or encrypts it and gives it a good tag, as the manual says and any holder of the key can.
std::string turned(std::string datagram, bool encrypts) {
    const std::string senderKey = deriveKey(key, "sender" + datagram.substr(12, 16));
    auto* const start = reinterpret_cast<unsigned char*>(datagram.data());
    unsigned char* const body = start + envelopeSize;
    const int length = static_cast<int>(datagram.size()) - envelopeSize - tagSize;
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context{EVP_CIPHER_CTX_new(),
                                                                                  EVP_CIPHER_CTX_free};
    int done = 0;
    EVP_CipherInit_ex(context.get(), EVP_aes_256_gcm(), nullptr,
                      reinterpret_cast<const unsigned char*>(senderKey.data()), body - 12, encrypts ? 1 : 0);
    EVP_CipherUpdate(context.get(), nullptr, &done, start, envelopeSize);
    EVP_CipherUpdate(context.get(), body, &done, body, length);
    if (encrypts) {
        EVP_CipherFinal_ex(context.get(), body + length, &done);
        EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_GET_TAG, tagSize, body + length);
    }
    return datagram;
}

} // namespace

class FormatTest : public QObject {
    Q_OBJECT

private slots:
    void eachKindSurvivesEncodingAndNoShorterFormIsTaken() {
        const std::vector<Datagram> kinds{Data{1, 5, 3, 7, 2, 9, true, false, true, false, {}},
                                          Heartbeat{1, 2, {3, 4}, true}, Join{{1, 2}, 3, 4, 5, true},
                                          Welcome{1, {2, 3}, 1}, Status{{1, 2}, 3, 5, 4, 6, 7, {8, 9}, true}};
        for (const Datagram& kind : kinds) {
            const std::string bytes = encoded(kind);
            QCOMPARE(encoded(parse(bytes).value()), bytes);
            for (std::size_t length = 0; length < bytes.size(); ++length) {
                QVERIFY(!parse(std::string_view(bytes).substr(0, length)));
            }
        }
        QCOMPARE(encoded(kinds.front()).size(), dataOverhead);
        QVERIFY(!parse(encoded(Data{.sequence = 0})));
        QVERIFY(!parse(encoded(Data{.sequence = 1, .oldest = 2})));
        QVERIFY(!parse(encoded(Data{.sequence = UINT64_MAX})));
    }

    void aSealHidesThePayloadAndShowsAnyChange() {
        Sealer sealer(key);
        const std::string sealed(sealer.seal(Data{.sequence = 1, .payload = "the price of pears"}));
        QCOMPARE(sealed.size(), sealOverhead + dataOverhead + 18);
        QVERIFY(sealed.find("pears") == std::string::npos);
        QCOMPARE(claimedKey(sealed), idOfKey(key));
        Opener opener(key);
        for (std::size_t place = 0; place < sealed.size(); ++place) {
            std::string changed = sealed;
            changed[place] = static_cast<char>(changed[place] ^ 1);
            QVERIFY(!opens(opener, changed));
            QVERIFY(!opens(opener, sealed.substr(0, place)));
        }
        Opener stranger(std::string(32, 'x'));
        QVERIFY(!opens(stranger, sealed));
        std::string whole = sealed;
        QCOMPARE(std::get<Data>(opener.open(whole.data(), whole.size()).value().datagram).payload,
                 "the price of pears");
    }

    void aSignedSealOpensOnlyFromOneWhoHasTheSigningKey() {
        const std::string signingKey(32, 's'), verifyingKey = verifyingKeyOf(signingKey);
        Opener opener(key, verifyingKey);
        Sealer publisher(key, signingKey), plain(key), impostor(key, verifyingKey);
        for (const Datagram& kind : {Datagram{Data{.sequence = 1, .payload = std::string_view(key)}},
                                     Datagram{Heartbeat{}}, Datagram{Welcome{}}}) {
            QVERIFY(!opens(opener, std::string(plain.seal(kind))));
            QVERIFY(!opens(opener, std::string(impostor.seal(kind))));
            std::string sealed(publisher.seal(kind));
            QCOMPARE(sealed.size(), publisher.overhead() + encoded(kind).size());
            QCOMPARE(claimedKey(sealed), idOfKey(key));
            Opener unaware(key);
            QVERIFY(!opens(unaware, sealed));
            QCOMPARE(encoded(opener.open(sealed.data(), sealed.size()).value().datagram), encoded(kind));
        }
    }

    void aSignatureCoversTheEnvelopeAndTheBody() {
        const std::string signingKey(32, 's');
        Sealer publisher(key, signingKey);
        Opener opener(key, verifyingKeyOf(signingKey));
        QVERIFY(opens(opener, std::string(publisher.seal(Heartbeat{}))));
        const std::string genuine(publisher.seal(Data{.sequence = 1, .payload = "1.25"}));
        const std::string clear = turned(genuine, false);
        QCOMPARE(turned(clear, true), genuine);
        for (std::size_t place = 0; place < clear.size() - tagSize; ++place) {
            std::string changed = clear;
            changed[place] = static_cast<char>(changed[place] ^ 1);
            QVERIFY(!opens(opener, turned(changed, true)));
        }
        // None of those, with their higher counts, has made it look like a repetition.
        QVERIFY(opens(opener, genuine));
    }

    void aDatagramOpensOnceInAnyOrder() {
        Sealer sealer(key);
        std::vector<std::string> sealed(100);
        std::ranges::generate(sealed, [&] { return std::string(sealer.seal(Heartbeat{})); });
        Opener opener(key);
        for (const std::size_t index : {5U, 3U, 60U, 4U, 99U}) {
            QVERIFY(opens(opener, sealed[index]));
            QVERIFY(!opens(opener, sealed[index]));
        }
        QVERIFY(!opens(opener, sealed[60]));
        QVERIFY(!opens(opener, sealed[5]));
    }

    void headsOfAnyLengthSurvivePacking() {
        std::minstd_rand random(1);
        const auto text = [&](std::size_t most) {
            return std::string(random() % most, static_cast<char>('a' + random() % 3));
        };
        struct Sent {
            wire::Descriptor descriptor;
            std::string topic, origin, header, body;
        };
        std::vector<Sent> sent(200);
        Packer packer;
        for (Sent& each : sent) {
            each = {{.priority = static_cast<int>(random() % 10), .user = text(12)},
                    text(200),
                    text(3),
                    text(300),
                    text(50)};
            QVERIFY(packer.add({each.descriptor, each.topic, each.origin, each.header, each.body}, 1 << 20));
        }
        const std::string batch = packer.take();
        Unpacker unpacker;
        unpacker.open(batch);
        for (const Sent& each : sent) {
            QVERIFY(unpacker.next());
            QCOMPARE(unpacker.descriptor().priority, each.descriptor.priority);
            QCOMPARE(unpacker.descriptor().user.view(), each.descriptor.user.view());
            QCOMPARE(unpacker.topic(), each.topic);
            QCOMPARE(unpacker.origin(), each.origin);
            QCOMPARE(unpacker.data(), each.header + each.body);
        }
        QVERIFY(!unpacker.next());
    }

    void sevenSmallMessagesShareAnEthernetDatagram() {
        const std::string header(160, 'h');
        const std::string body(128, 'b');
        constexpr std::size_t payload = 1472 - sealOverhead - dataOverhead;
        Packer packer;
        wire::Descriptor descriptor{.messageId = wire::Id::from(std::string(24, 'i'))};
        while (packer.add({descriptor, "price/fruit", "0123456789abcdef0123456789abcdef", header, body}, payload)) {
            ++descriptor.messageId.raw.back();
        }
        QVERIFY(packer.count() >= 7);
        QVERIFY(packer.size() <= payload);
    }

    void aKeySpeaksOnlyForItsOwnTopics() {
        Packer packer;
        for (const char* topic : {"price/fish", "price/fruitless", "price/fruit/figs"}) {
            packer.add({{}, topic, {}, {}, {}}, 1000);
        }
        const std::string batch = packer.take();
        Unpacker unpacker;
        unpacker.open(batch);
        Interest interest({"price/#", match::WildcardScheme::Topic}, {});
        QVERIFY(interest.seek(unpacker, "price/fruit"));
        QCOMPARE(unpacker.topic(), "price/fruit/figs");
    }

    void aMailboxAsksForBackPressureOnlyWhileItsReaderKeepsUp() {
        Mailbox mailbox;
        const Time start{1h};
        const auto put = [&] { return mailbox.put({std::string(1 << 20, 'x'), nullptr, start, start}); };
        QVERIFY(put() && !mailbox.wantsBackPressure(start));
        std::size_t taken = 1;
        while (put()) {
            ++taken;
        }
        QCOMPARE(taken, Mailbox::capacity >> 20);
        QVERIFY(mailbox.wantsBackPressure(start + 1s));
        QVERIFY(!mailbox.wantsBackPressure(start + 3s));
        mailbox.lose(4);
        mailbox.lose(2);
        for (; taken > 0; --taken) {
            QVERIFY(std::holds_alternative<Arrival>(mailbox.take().value()));
        }
        const Loss loss = std::get<Loss>(mailbox.take().value());
        QCOMPARE(loss.overflowed, 4U);
        QCOMPARE(loss.inTransit, 2U);
        QVERIFY(!mailbox.take());
    }
};

QTEST_APPLESS_MAIN(FormatTest)
#include "format_test.moc"
