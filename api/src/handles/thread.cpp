#include <api/quiet_thread.hpp>
#include <api/thread.hpp>
#include <orchard/jms/exceptions.hpp>

#include <system_error>

namespace orchard::api {

std::thread startThread(const char* name, std::function<void()> work) try {
    return startQuietThread(name, std::move(work));
} catch (const std::system_error& error) {
    throw jms::ResourceAllocationException(std::string("cannot start a thread: ") + error.what(), 0,
                                           std::current_exception());
}

} // namespace orchard::api
