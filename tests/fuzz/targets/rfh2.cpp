// Input: lines that become the folders of an RFH2, up to an empty line, and then the body; the last bytes patch the
// descriptor and the header. The message goes to the broker's readers and to the client's decoder, and is sent on.

#include "fuzz.hpp"
#include "memory_store.hpp"
#include "patch.hpp"

#include <core/messages/filter.hpp>
#include <core/messages/outgoing.hpp>
#include <mapping/decoder.hpp>
#include <mapping/encoder.hpp>
#include <wire/conversion.hpp>
#include <wire/rfh1.hpp>

#include <orchard/jms/message_kinds.hpp>

namespace orchard::fuzz {
namespace {

std::string makeData(std::string_view text, wire::Rfh2Header header) {
    std::string data;
    wire::Rfh2Writer writer(data, wire::ByteOrder::Big, header);
    for (std::string_view line = takeLine(text); !line.empty(); line = takeLine(text)) {
        writer.addFolder(line);
    }
    return data.append(text);
}

void readAsBroker(const wire::Descriptor& descriptor, std::string_view data) {
    static const match::Selector selector("a = 1 OR b LIKE 'x%' OR JMSType = 't' OR JMSCorrelationID = 'c' OR "
                                          "JMSTimestamp > 0 OR JMSXGroupID = 'g' OR JMSXGroupSeq = 2");
    const core::Content content(descriptor, "a/b", data);
    selector.matches(core::MessageFields(descriptor, content));
    MemoryStore store;
    core::Journal journal;
    core::MemoryBudget memory(1 << 30);
    core::MessagePool pool(store, journal, memory);
    const core::Entry entry{.message = pool.add(content)};
    for (const core::PropertyForm form : {core::PropertyForm::Rfh2, core::PropertyForm::Stripped}) {
        require(data.ends_with(core::render(entry, content, form, 0).rest), "the broker rewrites headers only");
    }
}

void convertForReaders(const wire::Descriptor& descriptor, std::string_view data) {
    for (const std::int32_t ccsid : {500, 819, 1200}) {
        wire::Descriptor converted = descriptor;
        try {
            wire::convert(converted, data, ccsid, wire::bigEndianEncoding + 0x111);
        } catch (const wire::CharsetError&) {
            require(converted.ccsid == descriptor.ccsid && converted.encoding == descriptor.encoding,
                    "a failed conversion changes nothing");
        }
    }
}

void readAsRfh1(std::string_view text) try {
    wire::MessageParts parts{.encoding = wire::bigEndianEncoding, .ccsid = wire::utf8};
    const std::string header = wire::rfh1::prepend(parts, text);
    parts.body = header;
    wire::rfh1::pairsIn(wire::rfh1::take(parts).value_or(""));
} catch (const wire::WireError&) {
    return;
}

void readAsClient(const wire::Descriptor& descriptor, std::string_view data) {
    const api::Settings factory;
    const jms::Topic topic("a/b");
    mq::MessageDecoder decoder(factory, topic, "QM1");
    const jms::Message message = decoder.decode(descriptor, data);
    for (const std::string& name : message.getPropertyNames()) {
        message.getObjectProperty(name);
    }
    message.getJMSMessageID();
    message.getJMSCorrelationID();
    message.getJMSReplyTo();
    message.getJMSDestination();

    mq::MessageEncoder encoder(factory, topic);
    const mq::EncodedMessage* forwarded = nullptr;
    try {
        forwarded = &encoder.encode(message, {});
    } catch (const jms::JMSException&) {
        return;
    }
    const jms::Message again = decoder.decode(forwarded->descriptor, forwarded->data());
    if (message.is<jms::MapMessage>() || message.is<jms::StreamMessage>() || message.is<jms::TextMessage>()) {
        require(again.getBodyType() == message.getBodyType(), "a forwarded message keeps its kind");
    }
}

} // namespace

void test(std::string_view input) {
    FuzzedDataProvider choices(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    wire::Descriptor descriptor{.version = 2, .format = wire::format::rfh2};
    const wire::Rfh2Header header{.ccsid = choices.PickValueInArray({1208, 1200, 819, 37, 1252, 932, 1202, 0}),
                                  .format = choices.PickValueInArray({wire::format::text, "", wire::format::rfh2})};
    descriptor.format = choices.PickValueInArray({wire::format::rfh2, wire::format::text, wire::format::deadLetter,
                                                  wire::format::pcf, wire::format::trigger, wire::rfh1::format});
    const Patches forDescriptor = choosePatches(choices);
    const Patches forData = choosePatches(choices);
    std::string data = makeData(choices.ConsumeRemainingBytesAsString(), header);
    patch(forDescriptor, {reinterpret_cast<char*>(&descriptor) + 8, sizeof descriptor - 8}); // behind the version
    patch(forData, data);
    readAsBroker(descriptor, data);
    convertForReaders(descriptor, data);
    readAsRfh1(input);
    readAsClient(descriptor, data);
}

} // namespace orchard::fuzz
