#include "conversation.hpp"

namespace orchard::server {
namespace {

/// Clients other than Orchard's.
class ForeignDialect final : public Dialect {
public:
    explicit ForeignDialect(Conversation& conversation) : conversation_(conversation) {}

    void takeSpi(Call& call) override {
        conversation_.refuse(call, {wire::Reason::FunctionNotSupported, "the SPI verb is not supported"});
    }

    void takeFlow(const wire::Segment& segment) override {
        throw wire::WireError(nameOf(segment.header.type) + " is not supported");
    }

    void prepareSubscribe(core::SubscribeRequest&) override {}

    void afterAsyncPut(std::size_t, const core::Refusal*) override {
        // Such a client knows no credit, so only a paused socket slows it.
        if (conversation_.engine().isDiskBehind()) {
            conversation_.link().throttle();
        }
    }

    bool explain(const core::Refusal&) override { return true; }

private:
    Conversation& conversation_;
};

} // namespace

std::unique_ptr<Dialect> makeForeignDialect(Conversation& conversation) {
    return std::make_unique<ForeignDialect>(conversation);
}

} // namespace orchard::server
