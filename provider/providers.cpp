// The providers, by the names that PROVIDER takes. A table, because a linker drops what only registers itself.
#include <api/provider.hpp>
#include <api/text.hpp>
#include <mq/connect.hpp>

namespace orchard::api {

Connector findProvider(std::string_view name) {
    static constexpr std::array<std::pair<std::string_view, Connector>, 1> providers{{{"mq", &mq::connect}}};
    for (const auto& [known, connector] : providers) {
        if (equalsIgnoringCase(name, known)) {
            return connector;
        }
    }
    throw jms::IllegalArgumentException("this build has no PROVIDER " + quote(name));
}

} // namespace orchard::api
