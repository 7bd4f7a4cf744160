#pragma once

#include "core/messages/entry.hpp"

namespace orchard::core {

/// How a reader wants a message's properties.
enum class PropertyForm {
    AsPut,    ///< in an RFH2 only if it had one, or its subscription asks for one
    Rfh2,     ///< in an RFH2, the topic of a publication included
    JmsRfh2,  ///< the same, but a message with an RFH2 and no envelope is passed on untouched
    Stripped, ///< none
};

/// A message as one reader gets it. Its data is `head` followed by `rest`.
struct Outgoing {
    wire::Descriptor descriptor;
    Content content;
    std::string head;
    std::string_view rest;
    /// A copy of this keeps the body, in memory or on disk, for as long as it is being sent.
    MessageRef source = {};

    std::size_t size() const { return head.size() + rest.size(); }
};

wire::Descriptor descriptorOf(const Entry& entry, const Content& content, Millis now);
Outgoing render(const Entry& entry, Content content, PropertyForm form, Millis now);

/// The RFH2 folder of queued publish/subscribe, in which PublicationProperties::AsCommand gives the topic.
constexpr std::string_view commandFolder = "psc";
/// Whether an element of that folder is addressed to the queue manager, and so does not travel with a publication.
bool isInstruction(std::string_view element);

} // namespace orchard::core
