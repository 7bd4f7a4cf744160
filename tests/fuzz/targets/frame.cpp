// Input: lines that become the folders of a frame's RFH2, up to an empty line, and then two lines for each message: its
// user properties and its body. The last bytes patch the frame. A client and a queue manager read it, whole and as
// single messages.

#include "fuzz.hpp"
#include "memory_store.hpp"
#include "patch.hpp"

#include <core/queue_manager.hpp>
#include <mapping/frame_decoder.hpp>

namespace orchard::fuzz {
namespace {

std::string makeFrame(std::string_view text, const wire::Rfh2Header& fixed) {
    std::string header;
    wire::Rfh2Writer folders(header, wire::ByteOrder::Big, fixed);
    for (std::string_view line = takeLine(text); !line.empty(); line = takeLine(text)) {
        folders.addFolder(line);
    }
    std::string bytes;
    wire::Writer writer(bytes, wire::nativeOrder);
    writeFrameHead(writer, {.format = wire::format::rfh2, .persistence = wire::persistence::no}, header);
    for (int number = 0; !text.empty() && number < 50; ++number) {
        wire::FrameItem{wire::Id::from(std::to_string(number)), takeLine(text), takeLine(text)}.write(bytes);
    }
    return bytes;
}

void forEachMessage(const wire::Frame& frame, auto take) {
    std::string data;
    for (std::string_view items = frame.items; !items.empty();) {
        const wire::FrameItem item = wire::FrameItem::take(items);
        wire::Descriptor descriptor = frame.descriptor;
        descriptor.messageId = item.messageId;
        frame.unpack(item, data);
        require(data.size() == frame.dataSize(item), "a message's size is known without unpacking it");
        take(item, descriptor, data);
    }
}

void readAsClient(const wire::Frame& frame) {
    mq::MessageDecoder decoder(api::Settings(), jms::Topic("a/b"), "QM1");
    mq::FrameDecoder frames(decoder);
    frames.begin(frame);
    forEachMessage(frame, [&](const wire::FrameItem& item, const wire::Descriptor& descriptor, std::string_view data) {
        const jms::Message framed = frames.decode(item);
        const jms::Message alone = decoder.decode(descriptor, data);
        require(framed.getBodyType() == alone.getBodyType() &&
                    api::MessageAccess::data(framed).bodySet == api::MessageAccess::data(alone).bodySet &&
                    api::MessageAccess::data(framed).body == api::MessageAccess::data(alone).body,
                "a message has the same body in a frame and alone");
        require(framed.getJMSMessageID() == alone.getJMSMessageID() && framed.getJMSType() == alone.getJMSType() &&
                    framed.getJMSCorrelationID() == alone.getJMSCorrelationID() &&
                    framed.getPropertyNames() == alone.getPropertyNames(),
                "a message has the same headers and properties in a frame and alone");
        for (const api::NamedValue& property : api::MessageAccess::data(alone).properties) {
            const jms::Value value = framed.getObjectProperty(property.name);
            const bool isNotANumber = property.value != alone.getObjectProperty(property.name);
            require(isNotANumber || value == property.value, "a property has the same value in a frame and alone");
        }
    });
}

struct FrameFeed final : core::Consumer::Feed {
    bool takesFrames() const override { return true; }
    bool serveOne() override { return false; }
};

/// What a consumer gets of the frame. Nothing if it was to be put whole, and could not be.
std::optional<std::string> throughBroker(const wire::Frame& frame, bool isWhole) {
    MemoryStore store;
    core::QueueManager manager(store, {.name = "QM1", .now = 1'000'000, .log = [](auto, const auto&) {}});
    core::Session session(manager.sessionServices(), {.principal = {"app"}});
    wire::ObjectName queue{{.name = "SYSTEM.DEFAULT.LOCAL.QUEUE"}};
    core::Handle& handle = session.open(queue, wire::openOption::output | wire::openOption::inputShared).handle;
    core::Consumer& consumer = *handle.consumer;
    consumer.setFeed(std::make_unique<FrameFeed>());
    if (!isWhole) {
        forEachMessage(frame, [&](const wire::FrameItem&, wire::Descriptor& descriptor, std::string_view data) {
            session.put(handle, descriptor, {}, data);
        });
    } else if (!session.putWhole(handle, frame, wire::summarize(frame), 0)) {
        return std::nullopt;
    }
    std::string got;
    while (const std::optional<core::Consumer::Position> position = consumer.next()) {
        got += *consumer.render(*position, core::PropertyForm::AsPut).content.bytes();
        got += std::to_string((*position)->second.message->groupKey);
        consumer.takeForGood(*position);
    }
    return got;
}

} // namespace

void test(std::string_view input) {
    FuzzedDataProvider choices(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    const wire::Rfh2Header header{.ccsid = choices.PickValueInArray({1208, 1208, 819, 0}),
                                  .format = choices.PickValueInArray({wire::format::text, "", wire::format::rfh2})};
    const Patches patches = choosePatches(choices);
    std::string bytes = makeFrame(choices.ConsumeRemainingBytesAsString(), header);
    patch(patches, bytes);
    wire::Frame frame;
    try {
        wire::Reader reader(bytes, wire::nativeOrder);
        frame = wire::readFrame(reader);
        wire::summarize(frame);
    } catch (const wire::WireError&) {
        return;
    }
    readAsClient(frame);
    const std::optional<std::string> whole = throughBroker(frame, true);
    require(!whole || whole == throughBroker(frame, false), "a frame that is put whole gives the same messages");
}

} // namespace orchard::fuzz
