#pragma once

#include <wire/structures.hpp>

/// Messages packed together. The head of each (descriptor, topic, origin and RFH2) is written as its difference from
/// the one before, since a run of messages differs in little more than ids and times.
namespace orchard::multicast {

struct Publication {
    const wire::Descriptor& descriptor;
    std::string_view topic;
    /// The key of the publisher's connection, for noLocal.
    std::string_view origin;
    /// The message's data is these two, joined.
    std::string_view header;
    std::string_view body;
};

class Packer {
public:
    /// False, with nothing added, if the batch has a message already and would grow beyond `most` bytes.
    bool add(const Publication& publication, std::size_t most);
    std::uint32_t count() const { return count_; }
    std::size_t size() const { return batch_.size(); }
    /// Begins a new batch.
    std::string take();

private:
    std::string batch_;
    std::uint32_t count_ = 0;
    std::string head_;
    std::string previous_;
};

class Unpacker {
public:
    /// The bytes must outlast their use.
    void open(std::string_view batch);
    /// Steps to the next message; false after the last. Throws wire::WireError.
    bool next();

    // These last until next().

    std::string_view topic() const { return topic_; }
    std::string_view origin() const { return origin_; }
    wire::Descriptor descriptor() const;
    std::string_view data();

private:
    wire::Reader reader_{{}, wire::nativeOrder};
    std::string head_;
    std::string_view topic_;
    std::string_view origin_;
    std::string_view header_;
    std::string_view body_;
    std::string joined_;
};

} // namespace orchard::multicast
