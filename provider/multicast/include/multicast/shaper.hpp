#pragma once

#include "multicast/batch.hpp"

#include <wire/charset.hpp>
#include <wire/multicast.hpp>
#include <wire/rfh2.hpp>

namespace orchard::multicast {

/// Gives messages the form in which they travel: MCPROP, CCSID and ENCODING.
class Shaper {
public:
    explicit Shaper(const wire::extension::Zone& zone)
        : propagation_(zone.propagation), ccsid_(zone.ccsid), encoding_(zone.encoding) {}

    /// `header` is all that stands before the body. `renumbered` says that the caller has put the numbers of a bytes
    /// body into the zone's encoding. The result lasts until the next call. Throws wire::WireError.
    Publication shape(const Publication& message, bool renumbered = false);

private:
    void convertText(wire::MessageParts& parts);
    void keepOfDescriptor(const wire::Descriptor& whole);
    void keepOfFolder(wire::Rfh2Writer& writer, std::string_view folder);

    wire::extension::Propagation propagation_;
    std::int32_t ccsid_;
    std::int32_t encoding_;
    wire::Transcoder transcoder_;
    wire::Descriptor descriptor_;
    std::string header_;
    std::string unicode_;
    std::string converted_;
};

} // namespace orchard::multicast
