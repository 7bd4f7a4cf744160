// The providers, by the names that PROVIDER takes. A table, because a linker drops what only registers itself.
#include <api/provider.hpp>
#include <api/text.hpp>
#include <mq/connect.hpp>

#ifdef ORCHARD_HAS_AMQP
#include <amqp/connect.hpp>
#else
#include <common/errors.hpp>

namespace orchard::amqp {

static std::unique_ptr<api::ProviderConnection> connect(const api::Settings&, api::ConnectionEvents&) {
    common::fail(common::Reason::FunctionNotSupported,
                 "this build of Orchard has no PROVIDER amqp: install Qpid Proton (Debian's libqpid-proton11-dev), and "
                 "build with ORCHARD_AMQP=ON");
}

} // namespace orchard::amqp
#endif

namespace orchard::api {

Connector findProvider(std::string_view name) {
    static constexpr std::array<std::pair<std::string_view, Connector>, 2> providers{
        {{"mq", &mq::connect}, {"amqp", &amqp::connect}}};
    for (const auto& [known, connector] : providers) {
        if (equalsIgnoringCase(name, known)) {
            return connector;
        }
    }
    throw jms::IllegalArgumentException("this build has no PROVIDER " + quote(name));
}

} // namespace orchard::api
