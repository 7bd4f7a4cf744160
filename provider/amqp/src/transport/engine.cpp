#include "transport/engine.hpp"

#include <api/text.hpp>
#include <api/version.hpp>

#include <proton/sasl.h>

namespace orchard::amqp {
namespace {

using namespace std::chrono_literals;

/// Proton asks for a heartbeat in half of this.
constexpr std::chrono::milliseconds longestSilence = 60s;
constexpr std::size_t readSize = 64 << 10;
constexpr std::uint32_t longestFrame = 128 << 10;

void introduce(pn_data_t* properties, const Login& login) {
    pn_data_fill(properties, "{sSsSsS}", "product", "Orchard", "version", api::version().c_str(), "application",
                 login.application.c_str());
}

void logIn(pn_connection_t* connection, pn_sasl_t* sasl, const Login& login) {
    if (login.user.empty()) {
        pn_sasl_allowed_mechs(sasl, login.hasCertificate ? "EXTERNAL ANONYMOUS" : "ANONYMOUS");
        return;
    }
    pn_connection_set_user(connection, login.user.c_str());
    pn_connection_set_password(connection, login.password.c_str());
    pn_sasl_allowed_mechs(sasl, "PLAIN");
    pn_sasl_set_allow_insecure_mechs(sasl, true); // Proton cannot see the TLS beneath it.
}

} // namespace

Engine::Engine(net::Stream stream, const Login& login) : stream_{std::move(stream)}, input_(readSize) {
    if (pn_connection_driver_init(&driver_, nullptr, nullptr) != 0) {
        throw std::bad_alloc{};
    }
    pn_connection_set_hostname(connection(), login.host.c_str());
    pn_connection_set_container(connection(), login.container.c_str());
    introduce(pn_connection_properties(connection()), login);
    logIn(connection(), pn_sasl(driver_.transport), login);
    pn_transport_set_idle_timeout(driver_.transport, longestSilence.count());
    pn_transport_set_max_frame(driver_.transport, longestFrame);
    pn_connection_driver_bind(&driver_);
    pn_connection_open(connection());
}

void Engine::read() {
    const std::size_t count = stream_.read(input_);
    if (count == 0 && hasFailed()) { // Only now, since the broker may have said why it closed.
        throw net::NetworkError(writeFailure_);
    }
    for (std::string_view rest{input_.data(), count}; !rest.empty();) {
        const ssize_t taken = pn_transport_push(driver_.transport, rest.data(), rest.size());
        if (taken < 0) {
            return; // An event tells why.
        }
        if (taken == 0) {
            throw net::NetworkError("the broker sent more than was agreed");
        }
        rest.remove_prefix(static_cast<std::size_t>(taken));
    }
}

void Engine::flush() {
    for (ssize_t size = 0; (size = pn_transport_pending(driver_.transport)) > 0;) {
        output_.append(pn_transport_head(driver_.transport), static_cast<std::size_t>(size));
        pn_transport_pop(driver_.transport, static_cast<std::size_t>(size));
    }
    try {
        for (std::size_t taken = 1; unsent() > 0 && taken > 0 && !hasFailed(); written_ += taken) {
            taken = stream_.write(std::string_view{output_}.substr(written_));
        }
    } catch (const net::NetworkError& error) {
        writeFailure_ = error.what();
    }
    if (written_ >= unsent()) {
        forgotten_ += written_;
        output_.erase(0, std::exchange(written_, 0));
        if (output_.capacity() > 16 * longestFrame + 4 * output_.size()) {
            output_.shrink_to_fit();
        }
    }
}

Deadline Engine::tick() {
    const auto now = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now().time_since_epoch());
    const std::int64_t next = pn_transport_tick(driver_.transport, now.count());
    return next > 0 ? Deadline{std::chrono::milliseconds{next}} : never;
}

pollfd Engine::wanted() const {
    return {stream_.descriptor(), static_cast<short>(POLLIN | (unsent() > 0 ? POLLOUT : 0)), 0};
}

std::string Engine::container() const {
    const char* name = pn_connection_remote_container(connection());
    return name != nullptr ? name : "";
}

bool Engine::offers(std::string_view capability) const {
    pn_data_t* offered = pn_connection_remote_offered_capabilities(connection());
    pn_data_rewind(offered);
    if (pn_data_next(offered) && pn_data_type(offered) == PN_ARRAY) {
        pn_data_enter(offered);
    } else {
        pn_data_rewind(offered);
    }
    while (pn_data_next(offered)) {
        if (viewOf(pn_data_get_symbol(offered)) == capability) {
            return true;
        }
    }
    return false;
}

bool Engine::isArtemis() const {
    pn_data_t* properties = pn_connection_remote_properties(connection());
    pn_data_rewind(properties);
    return pn_data_next(properties) && pn_data_enter(properties) && pn_data_lookup(properties, "product") &&
           api::upperCased(viewOf(pn_data_get_bytes(properties))).find("ARTEMIS") != std::string::npos;
}

} // namespace orchard::amqp
