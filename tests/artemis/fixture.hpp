#pragma once

#include "kit/artemis.hpp"
#include "kit/kit.hpp"

#include <support/checks.hpp>

#define SKIP_WITHOUT_ARTEMIS()                                                                                         \
    do {                                                                                                               \
        if (!kit::Provider::isArtemis()) {                                                                             \
            QSKIP("This needs Artemis: run tests/run.sh --interop.");                                                  \
        }                                                                                                              \
    } while (false)

namespace kit {

using Properties = std::initializer_list<std::pair<const char*, jms::PropertyValue>>;

/// A factory or destination with more properties.
template <class Object>
Object with(Object object, Properties properties) {
    for (const auto& [name, value] : properties) {
        object.setProperty(name, value);
    }
    return object;
}

/// The text of what the action throws, which ends in the reason code.
inline std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const jms::JMSException& error) {
        return error.what();
    }
    return "nothing was thrown";
}

} // namespace kit
