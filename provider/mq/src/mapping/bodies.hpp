#pragma once

#include <api/message_data.hpp>
#include <wire/folder.hpp>

/// Typed values and the bodies made of them, as markup.
namespace orchard::mq {

/// Whether a property's name can be an element's. A damaged folder, or another provider, can give one that cannot.
bool fitsInTag(std::string_view name);

/// Throws MessageFormatException, naming `what` and its `name`, unless the text is UTF-8.
void requireUtf8(std::string_view text, std::string_view what, std::string_view name = {});

/// These three append. They throw MessageFormatException for text that is not UTF-8.
void writeProperty(std::string& out, const api::NamedValue& property);
void writeMap(std::string& out, const api::MessageData& data);
void writeStream(std::string& out, const api::MessageData& data);

/// Sets `out` to a bytes body with its numbers in that encoding. Throws MessageFormatException.
void writeNumbers(std::string& out, const api::MessageData& data, api::NumberEncoding encoding);

/// These four throw wire::WireError.
std::string readText(const wire::Element& element);
jms::Value toValue(wire::FolderValue value);
void readMap(std::string_view markup, api::MessageData& data);
void readStream(std::string_view markup, api::MessageData& data);

} // namespace orchard::mq
