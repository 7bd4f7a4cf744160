#pragma once

#include <api/message_data.hpp>

/// What the folders of a received RFH2 say. Reading one throws wire::WireError.
namespace orchard::mq {

struct ContentFolder {
    ContentFolder() = default;
    explicit ContentFolder(std::string_view text);

    /// Empty unless a JMS client sent the message.
    std::optional<jms::BodyType> bodyType;
    std::optional<std::string> type;
    bool bodyIsNull = false;
};

struct JmsFolder {
    JmsFolder() = default;
    explicit JmsFolder(std::string_view text);

    std::string destination;
    std::string replyTo;
    std::optional<std::int64_t> timestamp;
    std::optional<std::int64_t> expiration;
    std::optional<jms::DeliveryMode> deliveryMode;
    api::Identifier correlationId;
    std::optional<std::string> groupId;
    std::optional<std::int32_t> groupSequence;
};

/// Parses a folder only if it differs from the one before, which in a stream of messages is seldom.
template <class Folder>
class FolderCache {
public:
    const Folder& read(std::string_view text) {
        if (text != text_) {
            folder_ = Folder(text);
            text_ = text;
        }
        return folder_;
    }

private:
    std::string text_;
    Folder folder_;
};

/// The text of the first element of this name.
std::optional<std::string> findElement(std::string_view folder, std::string_view name);

/// Adds the properties of a usr folder. Of two with one name, the later counts.
void readUserFolder(std::string_view folder, std::vector<api::NamedValue>& properties);

/// Does the same, but parses only the values of a folder whose tags are those of an earlier one.
class UserFolderCache {
public:
    /// `properties` is empty.
    void read(std::string_view folder, std::vector<api::NamedValue>& properties);

private:
    /// Its views are into `text_`.
    struct Place {
        /// All from the value before to this one.
        std::string_view tags;
        std::string name;
        std::string_view attributes;
    };

    bool readValues(std::string_view folder, std::vector<api::NamedValue>& properties) const;
    void remember(std::string_view folder, const std::vector<api::NamedValue>& properties);

    std::string text_;
    std::vector<Place> places_;
    std::string_view lastTags_;
    unsigned misses_ = 0;
};

} // namespace orchard::mq
