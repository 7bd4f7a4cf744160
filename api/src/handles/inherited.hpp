#pragma once

#include <api/fork.hpp>
#include <orchard/jms/exceptions.hpp>

#include <cstdlib>

namespace orchard::api {

inline void requireOwn(const HomeProcess& home) {
    if (home.isInherited()) {
        throw jms::IllegalStateException("the connection belongs to the process that called fork(): create a new one "
                                         "in the child");
    }
}

/// Called after each listener. If the listener called fork(), the child exits here, because it has no main() to
/// return to and must not go on with its parent's work.
inline void endIfInherited(const HomeProcess& home) {
    if (home.isInherited()) {
        std::exit(EXIT_SUCCESS);
    }
}

} // namespace orchard::api
